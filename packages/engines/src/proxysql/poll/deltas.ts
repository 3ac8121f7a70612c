import { diffTotals } from "@cachedeck/core/counters/diff";
import { forEachRise } from "@cachedeck/core/counters/table";
import { OTHER_DIGEST, type ProxyDelta, type VariantKey } from "@cachedeck/core/fleet/poll";
import type { Tracked } from "./baseline.ts";
import {
  type DigestRead,
  digestOf,
  HIT_HOSTGROUP,
  parseRowKey,
  ROW_FIELDS,
  TABLE_FIELDS,
  type TableTotals,
  withoutClient,
} from "./digests.ts";

interface Period {
  before: Tracked;
  tableBefore: TableTotals | undefined;
  read: DigestRead;
  after: Tracked;
}

/** What casts doubt on the proxy's count of misses in one period. */
interface Doubts {
  prepares: number;
  preparedVariantIds: ReadonlySet<string>;
  /** Hits inside transactions, which the proxy books on the backend's hostgroup. */
  hiddenHits: number;
}

/** One delta for each variant's hits and one for each route that its misses took, then one for the tail. */
export function computeDeltas({ before, tableBefore, read, after }: Period, doubts: Doubts): ProxyDelta[] {
  const deltas = new Map<string, ProxyDelta>();
  const tail = diffTotals(TABLE_FIELDS, tableBefore, read.table);
  forEachRise(before.rows, read.rows, ROW_FIELDS.length, (key, rises, age) => {
    const [calls = 0, timeUs = 0] = [rises[0], rises[1]];
    const ageUnknown = age === "new" && before.folded && !before.kept.has(digestOf(key));
    if (calls === 0 || ageUnknown || !after.rows.places.has(key)) return;
    const { variant, variantId, hostgroup } = parseRowKey(key);
    const id = withoutClient(key);
    const delta = deltas.get(id) ?? emptyDelta(variant, hostgroup === HIT_HOSTGROUP ? null : hostgroup);
    deltas.set(id, delta);
    tail.calls -= calls;
    tail.timeUs -= timeUs;
    if (hostgroup === HIT_HOSTGROUP) {
      delta.hits += calls;
      tail.hits -= calls;
    } else {
      delta.misses += calls;
      delta.missTimeUs += timeUs;
      if (doubts.prepares > 0 && doubts.preparedVariantIds.has(variantId))
        delta.doubtful = Math.min(delta.misses, doubts.prepares);
    }
  });
  const result = [...deltas.values()];
  if ((before.folded || after.folded) && tail.calls > 0) {
    const hits = Math.min(Math.max(tail.hits, 0), tail.calls);
    const other = emptyDelta({ digest: OTHER_DIGEST, schema: null, account: null }, null);
    result.push({ ...other, hits, misses: tail.calls - hits, missTimeUs: Math.max(tail.timeUs, 0) });
  }
  if (doubts.hiddenHits > 0) doubtMisses(result, doubts.hiddenHits, after.kept);
  return result;
}

/** The proxy does not say which queries hit. Suspects are the cached ones, or all when those cannot account for it. */
function doubtMisses(deltas: ProxyDelta[], hiddenHits: number, keep: ReadonlySet<string>): void {
  const hitting = new Set(deltas.filter(({ hits }) => hits > 0).map(({ digest }) => digest));
  const cached = deltas.filter(({ digest }) => keep.has(digest) || hitting.has(digest));
  const explained = cached.reduce((sum, { misses, hits }) => sum + misses + hits, 0) >= hiddenHits;
  for (const delta of explained ? cached : deltas) delta.doubtful = Math.min(delta.misses, delta.doubtful + hiddenHits);
}

function emptyDelta({ digest, schema, account }: VariantKey, route: string | null): ProxyDelta {
  return {
    digest,
    schema,
    account,
    route,
    hits: 0,
    misses: 0,
    missTimeUs: 0,
    hitTimeUs: null,
    bypasses: 0,
    refreshes: 0,
    doubtful: 0,
  };
}
