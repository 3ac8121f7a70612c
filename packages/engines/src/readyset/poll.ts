import { diffTotals } from "@cachedeck/core/counters/diff";
import type { Poll, ProxyDelta, VariantText } from "@cachedeck/core/fleet/poll";
import { scrubText } from "@cachedeck/core/sql/scrub";
import { type Memory, readLevels, readMemory } from "./gauges.ts";
import type { Identifier } from "./identify.ts";
import { isRetired } from "./inventory.ts";
import { type Cache, type Listed, MAX_QUERIES, readCaches, readProxied } from "./lists.ts";
import { readStatus, type Server } from "./server.ts";
import { FIELDS, highest, NO_TOTALS, type QueryTotals, type Reading, readTotals } from "./totals.ts";
import { identifyVariants, OTHER, type Variant } from "./variants.ts";

export interface Baseline {
  /** The connection that read it. */
  readerId: string;
  atMs: number;
  startedAtMs: number | null;
  /** By query id, as far as they have been reported. Counters outlive their cache and its place in the lists. */
  totals: ReadonlyMap<string, QueryTotals>;
  variants: ReadonlyMap<string, Variant>;
  /** The `unsupported` of each text reported. */
  reported: ReadonlyMap<string, string | null>;
  /** For each id with a live cache, the most by which its runs on MySQL have exceeded its cache's own misses. */
  skipped: ReadonlyMap<string, bigint>;
  memory: Memory;
}

interface Reader {
  id: string;
  server: Server;
  identifier: Identifier;
  installationId: string;
}

/** An allowance for a node's CPU to list one query, at 1% of a core. */
const WAIT_MS_PER_QUERY = 4;

export async function pollNode(
  reader: Reader,
  baseline: Baseline | null,
  keep: ReadonlySet<string>,
): Promise<Poll<ProxyDelta>> {
  const { server, identifier, installationId } = reader;
  const status = await readStatus(server.session);
  const caches = await readCaches(server);
  // In this order, no deep id is seen before the shallow id that it is credited to.
  const proxied = [
    ...(status.replicates ? await readProxied(server, "deep") : []),
    ...(server.features.shallow ? await readProxied(server, "ttl") : []),
  ];
  const reading = await readTotals(server, proxied, caches);
  const atMs = Date.now();

  // A restart ends the session. The start time is the controller's, which can also restart by itself.
  const sameReader = baseline?.readerId === reader.id;
  const restarted = baseline !== null && !sameReader && hasRestarted(baseline, status.startedAtMs, reading);
  const previous = restarted ? null : baseline;
  const queries = [...caches, ...proxied];
  // A new connection may have an account that can use more schemas.
  const known = [...(previous?.variants ?? [])].filter(([, { schema }]) => sameReader || schema !== null);
  const variants = await identifyVariants(
    known,
    { queries, caches, keep, replicates: status.replicates },
    identifier,
    installationId,
  );

  const counted = count(previous, reading, { variants, queries, caches, isFirst: baseline === null });
  const reported = new Map(sameReader ? baseline.reported : []);
  const texts = describe(queries, variants, reading, reported);
  const memory = await readMemory(server, caches, previous?.memory);
  const startedAtMs = status.startedAtMs ?? previous?.startedAtMs ?? null;
  const { deltas, ...counts } = counted;
  const next: Baseline = { readerId: reader.id, atMs, startedAtMs, ...counts, variants, reported, memory };
  const sum = (field: "hits" | "misses" | "bypasses"): number =>
    deltas.reduce((total, delta) => total + delta[field], 0);
  return {
    baseline: next,
    sinceMs: baseline?.atMs ?? null,
    atMs,
    deltas,
    texts,
    counters: baseline ? { queries: sum("hits") + sum("misses"), hits: sum("hits"), bypasses: sum("bypasses") } : {},
    gauges: { ...memory.gauges, ...(await readLevels(server, status)) },
    restarted,
    minIntervalMs: reading.totals.size * WAIT_MS_PER_QUERY,
  };
}

function hasRestarted(baseline: Baseline, startedAtMs: number | null, { totals, timed }: Reading): boolean {
  const calls = ({ hits, misses }: QueryTotals = NO_TOTALS): bigint => hits + misses;
  if (startedAtMs === null || baseline.startedAtMs === null) {
    return baseline.totals.entries().some(([id, before]) => calls(totals.get(id)) < calls(before));
  }
  // The time is in whole seconds, but the tables that time queries forget an id only at a restart.
  const forgot = timed && baseline.totals.entries().some(([id, before]) => calls(before) > 0n && !totals.has(id));
  return startedAtMs !== baseline.startedAtMs || forgot;
}

function count(
  previous: Baseline | null,
  reading: Reading,
  {
    variants,
    queries,
    caches,
    isFirst,
  }: { variants: Baseline["variants"]; queries: Listed[]; caches: Cache[]; isFirst: boolean },
): Pick<Baseline, "totals" | "skipped"> & { deltas: ProxyDelta[] } {
  const totals = new Map(previous?.totals);
  const skipped = new Map<string, bigint>();
  const deltas = new Map<string, ProxyDelta>();
  const listed = new Set(queries.map(({ id }) => id));
  const live = new Map(caches.filter((cache) => !isRetired(cache)).map((cache) => [cache.id, cache.kind]));
  for (const [id, read] of reading.totals) {
    const before = previous?.totals.get(id);
    // A query that still waits for its schema keeps its calls until it has one. So does one that ran after the listing.
    const waits = !variants.has(id) && variants.size < MAX_QUERIES && (listed.has(id) || !before);
    if (waits && !isFirst) {
      totals.set(id, before ?? NO_TOTALS);
      continue;
    }
    const now = highest(before, read);
    totals.set(id, now);
    const skippedBefore = previous?.skipped.get(id);
    const skippedNow = now.misses - now.lookupMisses;
    const bypasses = skippedBefore !== undefined && live.has(id) ? Math.max(Number(skippedNow - skippedBefore), 0) : 0;
    if (live.has(id)) skipped.set(id, skippedBefore === undefined ? skippedNow : skippedBefore + BigInt(bypasses));

    const moved = diffTotals(FIELDS, before, now);
    if (isFirst || moved.hits + moved.misses + moved.refreshes === 0) continue;
    const variant = variants.get(id) ?? OTHER;
    const delta = deltas.get(variant.digest) ?? emptyDelta(variant, reading.timed);
    deltas.set(variant.digest, delta);
    delta.hits += moved.hits;
    delta.misses += moved.misses;
    delta.missTimeUs += moved.missTimeUs;
    if (delta.hitTimeUs !== null) delta.hitTimeUs += moved.hitTimeUs;
    delta.bypasses += Math.min(bypasses, moved.misses);
    // A new cache shows the refreshes of all the query's earlier ones.
    delta.refreshes += skippedBefore === undefined ? Math.min(moved.refreshes, moved.hits) : moved.refreshes;
    // A deep cache does not say which of the reads it served had to be computed first.
    if (live.get(id) === "deep") delta.doubtful += moved.hits;
  }
  return { totals, skipped, deltas: [...deltas.values()] };
}

function emptyDelta(variant: Variant, timed: boolean): ProxyDelta {
  const counts = { hits: 0, misses: 0, missTimeUs: 0, bypasses: 0, refreshes: 0, doubtful: 0 };
  return { ...variant, ...counts, account: null, route: null, hitTimeUs: timed ? 0 : null };
}

/** The texts that are new or whose support changed. Notes them in `reported`. */
function describe(
  queries: Listed[],
  variants: Baseline["variants"],
  { totals }: Reading,
  reported: Map<string, string | null>,
): VariantText[] {
  const lifetimeCalls = new Map<string, number>();
  for (const [id, { hits, misses }] of totals) {
    const { digest } = variants.get(id) ?? OTHER;
    lifetimeCalls.set(digest, (lifetimeCalls.get(digest) ?? 0) + Number(hits + misses));
  }
  return queries.flatMap(({ id, text, unsupported }) => {
    const variant = variants.get(id);
    if (variant?.digest !== id || reported.get(id) === unsupported) return [];
    reported.set(id, unsupported);
    const clean = scrubText(text);
    const flags = { truncated: clean !== text, prepared: false, unsupported };
    return [{ ...variant, ...flags, account: null, text: clean, lifetimeCalls: lifetimeCalls.get(id) ?? 0 }];
  });
}
