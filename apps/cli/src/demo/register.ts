import { type Api, ApiError } from "../client/api.ts";

export type ClusterToRegister = { name: string; nodes: { name: string; engine: string; url: string }[] };

function ignoreConflict(error: unknown): void {
  if (!(error instanceof ApiError && error.status === 409)) throw error;
}

/** Adds clusters and nodes as a user's script would. Those that are already there are left alone. */
export async function registerClusters(api: Api, clusters: ClusterToRegister[]): Promise<void> {
  for (const cluster of clusters) {
    await api("POST", "/clusters", { name: cluster.name }).catch(ignoreConflict);
    for (const { name, engine, url } of cluster.nodes) {
      await api("POST", `/clusters/${encodeURIComponent(cluster.name)}/nodes`, { name, engine, url }).catch(
        ignoreConflict,
      );
    }
  }
}
