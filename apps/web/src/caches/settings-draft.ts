import type { QueryInfo } from "@cachedeck/api/queries/describe";
import { DEFAULT_TTL_MS } from "@cachedeck/core/caches/cache";
import type { CacheTraits } from "@cachedeck/core/caches/rule";
import type { ReasonCode } from "@cachedeck/core/safety/verdict";
import { formatDuration } from "@cachedeck/core/time/duration";
import type { CacheRequest } from "./changes.ts";

export type CacheOption = QueryInfo["options"][number];

/** A cache's settings as they stand in the form. */
export interface Draft {
  option: CacheOption;
  ttl: string;
  refresh: string;
  accounts: string[];
  /** `null` is every node, later ones too. */
  nodes: string[] | null;
  /** "keep" leaves an expiry as it is. */
  expiry: "keep" | "never" | "after";
  expiresIn: string;
  accepted: ReasonCode[];
}

export function draftOf(
  { cache, accounts }: QueryInfo,
  option: CacheOption,
  nodes: { id: number; name: string }[],
): Draft {
  const kept = cache?.engine === option.engine ? cache : null;
  const named = nodes.filter(({ id }) => kept?.nodeIds.includes(id) && !kept.excludedNodeIds.includes(id));
  return {
    option,
    ttl: formatDuration(cache?.ttlMs ?? DEFAULT_TTL_MS),
    refresh: kept?.refreshMs ? formatDuration(kept.refreshMs) : "",
    accounts: kept?.accounts ?? accounts,
    nodes: kept?.nodeIds.length ? named.map(({ name }) => name) : null,
    expiry: cache?.expiresAt ? "keep" : "never",
    expiresIn: "1h",
    accepted: kept?.accepted ?? [],
  };
}

function sameItems(a: readonly string[] | null, b: readonly string[] | null): boolean {
  return JSON.stringify(a?.toSorted()) === JSON.stringify(b?.toSorted());
}

/**
 * Accounts and nodes are sent only once changed: naming an account insists that it is cached, and naming nodes
 * takes back those where a hand edit was accepted.
 */
export function requestOf(
  id: number,
  draft: Draft,
  initial: Draft,
  traits: Pick<CacheTraits, "refreshes"> | null,
): CacheRequest {
  const { engine, kind } = draft.option;
  const timed = kind === "ttl";
  return {
    id,
    engine,
    kind,
    ttl: timed ? draft.ttl : undefined,
    refresh: timed && traits?.refreshes && draft.refresh.trim() ? draft.refresh : null,
    accounts: sameItems(draft.accounts, initial.accounts) ? undefined : draft.accounts,
    nodes: sameItems(draft.nodes, initial.nodes) ? undefined : (draft.nodes ?? []),
    expiresIn: { keep: undefined, never: null, after: draft.expiresIn }[draft.expiry],
    accept: draft.accepted,
  };
}
