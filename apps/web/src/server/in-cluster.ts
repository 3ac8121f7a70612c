import { byId } from "@cachedeck/api/fleet/inputs";
import { notFound, redirect } from "next/navigation";
import { currentCluster, getContext, type SearchParams } from "#trpc/server.tsx";

const PATHS = { query: "/queries", node: "/fleet" };

/** A link to a query or node need not name its cluster. The address gains it, so that the rest of the console follows. */
export async function findInCluster(
  kind: keyof typeof PATHS,
  idText: string,
  searchParams: SearchParams,
): Promise<{ id: number; cluster: string }> {
  const current = await currentCluster(searchParams);
  const { data: where } = byId.safeParse({ id: Number(idText) });
  if (!where) notFound();
  const { prisma } = (await getContext()).store;
  const found = kind === "query" ? prisma.query.findUnique({ where }) : prisma.node.findUnique({ where });
  const cluster = await found.cluster();
  if (!cluster) notFound();
  if (cluster.id !== current?.id) {
    const kept = Object.entries(await searchParams).map(([name, value]) => [name, String(value)]);
    redirect(
      `${PATHS[kind]}/${where.id}?${new URLSearchParams({ ...Object.fromEntries(kept), cluster: cluster.name })}`,
    );
  }
  return { id: where.id, cluster: cluster.name };
}
