import { formatDuration } from "../time/duration.ts";
import type { CacheSpec } from "./cache.ts";

function lifetime({ kind, ttlMs }: CacheSpec): string {
  return kind === "deep" ? "kept current" : `TTL ${formatDuration(ttlMs)}`;
}

/** The event kind and wording for a change from `before` to `after`. */
export function summariseChange(before: CacheSpec | null, after: CacheSpec): { kind: string; summary: string } {
  if (after.wanted === "removed") return { kind: "cache.removed", summary: "Cache removed" };
  if (!before || before.wanted === "removed") {
    return { kind: "cache.created", summary: `Cache created, ${lifetime(after)}` };
  }
  if (before.wanted !== after.wanted) {
    if (after.wanted === "on") return { kind: "cache.resumed", summary: `Cache resumed, ${lifetime(after)}` };
    return { kind: `cache.${after.wanted}`, summary: `Cache ${after.wanted}` };
  }
  if (before.ttlMs !== after.ttlMs && after.kind === "ttl") {
    const summary = `TTL changed from ${formatDuration(before.ttlMs)} to ${formatDuration(after.ttlMs)}`;
    return { kind: "cache.retuned", summary };
  }
  return { kind: "cache.changed", summary: "Cache settings changed" };
}
