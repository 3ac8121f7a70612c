import type { ReactNode } from "react";
import { findInCluster } from "#server/in-cluster.ts";
import { loadRange } from "#time/range-params.ts";
import { Prefetch, type SearchParams, trpc } from "#trpc/server.tsx";
import { NodeView } from "./view.tsx";

export const metadata = { title: "Node" };

interface PageProps {
  params: Promise<{ id: string }>;
  searchParams: SearchParams;
}

export default async function NodePage({ params, searchParams }: PageProps): Promise<ReactNode> {
  const { id, cluster } = await findInCluster("node", (await params).id, searchParams);
  const range = await loadRange(searchParams);
  const queries = [
    trpc.fleet.nodes.queryOptions({ name: cluster }),
    trpc.history.nodeSeries.queryOptions({ id, ...range }),
    trpc.history.markers.queryOptions({ name: cluster, nodeId: id, ...range }),
    trpc.fleet.findings.queryOptions({ id, ...range }),
  ];
  return (
    <Prefetch queries={queries}>
      <NodeView id={id} />
    </Prefetch>
  );
}
