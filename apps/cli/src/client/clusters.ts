import type { Api } from "./api.ts";

/** The cluster that `--cluster` names, or else all of them. */
export async function chosenClusters(api: Api, name: string | undefined): Promise<string[]> {
  if (name !== undefined) return [name];
  return (await api<{ name: string }[]>("GET", "/clusters")).map((cluster) => cluster.name);
}

export function clusterPath(name: string): string {
  return `/clusters/${encodeURIComponent(name)}`;
}
