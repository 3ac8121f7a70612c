import { type Api, ApiError } from "../client/api.ts";
import { clusterPath } from "../client/clusters.ts";
import { generateSecret } from "../installation/data-folder.ts";

type ClusterToRegister = { name: string; nodes: { name: string; engine: string; url: string }[] };

/** The admin in the settings, or one with no password and a new token. */
export function demoAdmin(): { email: string; token: string } {
  return {
    email: process.env.CACHEDECK_ADMIN_EMAIL || "demo@example.com",
    token: process.env.CACHEDECK_ADMIN_TOKEN || generateSecret(),
  };
}

function ignoreConflict(error: unknown): void {
  if (!(error instanceof ApiError && error.status === 409)) throw error;
}

/** Adds clusters and nodes as a user's script would. Those that are already there are left alone. */
export async function registerClusters(api: Api, clusters: ClusterToRegister[]): Promise<void> {
  for (const cluster of clusters) {
    await api("POST", "/clusters", { name: cluster.name }).catch(ignoreConflict);
    for (const { name, engine, url } of cluster.nodes) {
      await api("POST", `${clusterPath(cluster.name)}/nodes`, { name, engine, url }).catch(ignoreConflict);
    }
  }
}
