import type { ReactNode } from "react";
import { currentCluster, Prefetch, type SearchParams, trpc } from "#trpc/server.tsx";
import { AdvisorSettings } from "./advisor.tsx";

export const metadata = { title: "Advisor" };

export default async function AdvisorPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const name = (await currentCluster(searchParams))?.name;
  return (
    <Prefetch queries={name ? [trpc.advisor.settings.queryOptions({ name })] : []}>
      <AdvisorSettings />
    </Prefetch>
  );
}
