import { isDeepStrictEqual } from "node:util";
import { type CacheSpec, DEFAULT_TTL_MS } from "../caches/cache.ts";
import { type CacheSetting, checkSpec, specFor } from "../caches/request.ts";
import { formatDuration } from "../time/duration.ts";
import type { CacheEntry } from "./format.ts";
import { resolveName } from "./names.ts";

/** Settings as the file spells them. One that has its default is `undefined`. */
export type Written = Record<string, string | number | boolean | string[] | undefined>;

function unlessEmpty(names: readonly string[]): string[] | undefined {
  return names.length > 0 ? names.toSorted() : undefined;
}

function nodeNames({ nodeIds }: CacheSpec, { nodes }: CacheSetting): string[] {
  return nodes.filter(({ id }) => nodeIds.includes(id)).map(({ name }) => name);
}

function sharesAcrossAccounts({ engine }: CacheSpec, { options }: CacheSetting): boolean {
  return options.some((option) => option.engine === engine && option.variants.some(({ account }) => account === null));
}

/** Accounts and nodes are written only where they narrow the cache, so that the file suits another cluster. */
export function writeCache(spec: CacheSpec, setting: CacheSetting): Written {
  const everyAccount = isDeepStrictEqual(spec.accounts, setting.accounts.toSorted());
  return {
    engine: spec.engine,
    kind: spec.kind === "ttl" ? undefined : spec.kind,
    ttl: spec.kind === "ttl" ? formatDuration(spec.ttlMs) : undefined,
    refresh: spec.refreshMs === null ? undefined : formatDuration(spec.refreshMs),
    accounts: everyAccount || sharesAcrossAccounts(spec, setting) ? undefined : spec.accounts,
    nodes: unlessEmpty(nodeNames(spec, setting)),
    accept: unlessEmpty(spec.accepted),
    paused: spec.wanted === "on" ? undefined : true,
    expires: spec.expiresAt ?? undefined,
  };
}

/**
 * The spec that an entry asks for. What it leaves out takes its default, apart from the engine, which stays.
 * Throws as a click would, unless all it does is leave a cache alone or pause it.
 */
export function specForEntry(entry: CacheEntry, stored: CacheSpec | null, setting: CacheSetting): CacheSpec {
  const current = stored?.wanted === "removed" ? null : stored;
  const nodes = entry.nodes.map((name) =>
    resolveName(
      name,
      setting.nodes.map((node) => node.name),
    ),
  );
  const accounts = entry.accounts?.map((name) => resolveName(name, setting.accounts));
  const kind = entry.kind ?? "ttl";
  // Naming nodes again would undo a person's choice to leave a drifted one alone.
  const sameNodes = current && isDeepStrictEqual(new Set(nodes), new Set(nodeNames(current, setting)));
  const request = {
    engine: entry.engine,
    kind,
    ttlMs: entry.ttl ?? (kind === "ttl" ? DEFAULT_TTL_MS : undefined),
    refreshMs: entry.refresh ?? null,
    nodes: sameNodes ? undefined : nodes,
    accounts,
    accept: entry.accept,
  };
  const start = current && {
    ...current,
    accounts: sharesAcrossAccounts(current, setting) ? current.accounts : setting.accounts,
    accepted: [],
  };
  const off = current?.wanted === "withdrawn" ? "withdrawn" : "paused";
  const spec: CacheSpec = {
    ...specFor(request, start, setting, 0),
    wanted: entry.paused ? off : "on",
    expiresAt: entry.expires ?? null,
  };
  if (!isDeepStrictEqual(spec, current && entry.paused ? { ...current, wanted: off } : current)) {
    checkSpec(spec, setting, accounts);
  }
  return spec;
}
