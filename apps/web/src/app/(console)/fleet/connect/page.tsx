import type { ReactNode } from "react";
import { currentCluster, Prefetch, type SearchParams, trpc } from "#trpc/server.tsx";
import { ConnectView } from "./view.tsx";

export const metadata = { title: "Connect" };

export default async function ConnectPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const cluster = await currentCluster(searchParams);
  const fresh = !cluster || "new" in (await searchParams);
  return (
    <Prefetch queries={fresh ? [] : [trpc.fleet.nodes.queryOptions({ name: cluster.name })]}>
      <ConnectView key={fresh ? "" : cluster.id} cluster={fresh ? null : cluster} />
    </Prefetch>
  );
}
