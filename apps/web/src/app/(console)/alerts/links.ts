/** Alerts span clusters, so a link to one also moves the cluster switcher. */
export function alertHref({ path, cluster }: { path: string; cluster: string }): string {
  return `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams({ cluster })}`;
}
