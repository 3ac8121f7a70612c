import type { CacheTraits } from "../../caches/rule.ts";
import type { QueryCounts } from "../../history/sample.ts";
import { formatDuration } from "../../time/duration.ts";
import { percent, roughly, whole } from "../../words.ts";
import { addOccupancy, type Occupancy, purgePeriodMs } from "../purge.ts";
import { coveredMs, type EntryTraits, type Execution, type QuerySampling, within } from "../sample.ts";
import { type CurvePoint, pointAt } from "./curve.ts";
import type { Outlook } from "./forecast.ts";
import { NO_FILTER, type Observation } from "./observation.ts";
import { type Proxies, predict } from "./predict.ts";
import type { Lifetime } from "./replay.ts";

type Timing = Pick<Lifetime, "ttlMs" | "refreshMs">;

export interface ProxyLoad {
  /** Of the traffic. */
  share: number;
  /** `null` where its cache's size is not known. */
  memory: (Occupancy & { limitBytes: number }) | null;
}

export interface Subject extends EntryTraits {
  sampling: QuerySampling;
  /** Over the same period as the sampling, gaps included. */
  counts: QueryCounts;
  periodMs: number;
  /** The cache of ours that is in place for it. */
  cache: Timing | null;
  /** The last curve that rested on every call. */
  earlier: CurvePoint[] | null;
  /** The accounts that the cache covers, or would. `null` for all. */
  accounts: readonly string[] | null;
  prepared: boolean;
  product: string;
  traits: CacheTraits;
  proxies: readonly ProxyLoad[];
  /** The backends see each proxy at an address of its own. */
  proxiesDistinct: boolean;
}

const MIN_CALLS = 30;
const MIN_SAMPLED_MS = 10_000;
/** Of the executions that the proxies sent on. */
const MIN_SEEN = 0.6;
const MAX_FOREIGN_HITS = 0.05;
/** An earlier forecast that is further than this from the hit ratio speaks of other traffic. */
const MAX_DRIFT = 0.12;
/** Purges that cost this share of the calls are mentioned. */
const NOTABLE_PURGES = 0.02;
/** A guess, since no engine tells a query's bytes before it is cached. Purges depend little on it. */
const RESULT_BYTES = { fixed: 100, row: 50 };

const waitFor = (basis: string): Outlook => ({ curve: null, basis, waiting: true });
const blind = (basis: string): Outlook => ({ curve: null, basis, waiting: false });

function entriesOf(
  executions: readonly Execution[],
  subject: Subject,
): Pick<Observation, "calls" | "entries" | "shares"> {
  const { traits, keyHoldsComments, dropsWarnings, proxiesDistinct, proxies } = subject;
  const entries = new Map<string, number>();
  const calls = executions.map(({ atMs, key, bareKey, account, clientHost, failed, warned }, index) => {
    const stored = !failed && !(warned && dropsWarnings);
    const name = stored
      ? `${keyHoldsComments ? key : bareKey} ${traits.sharesAcrossAccounts || account} ${proxiesDistinct && clientHost}`
      : `${index}`;
    const entry = entries.get(name) ?? entries.size;
    entries.set(name, entry);
    return { atMs, entry };
  });
  return { calls, entries: entries.size, shares: proxiesDistinct ? [1] : proxies.map(({ share }) => share) };
}

/** The period is a mean over the proxies, each with this query's present entries taken out and the new ones put in. */
function purgesOf({ purge, proxies, counts, periodMs, cache }: Subject): Proxies["purgeMsAt"] {
  if (!purge) return null;
  const resultBytes = RESULT_BYTES.fixed + RESULT_BYTES.row * (counts.rowsSent / counts.executions || 0);
  const storesOf = (stored: number): number => (counts.calls * stored) / periodMs;
  const present = cache ? storesOf(1 - counts.hits / counts.calls) : 0;
  return (ttlMs, stored) =>
    proxies.reduce((product, { share, memory }) => {
      if (!memory) return Infinity;
      const occupancy = addOccupancy(memory, {
        storesPerMs: share * (storesOf(stored) - present),
        liveEntries: share * (storesOf(stored) * ttlMs - present * (cache?.ttlMs ?? 0)),
        resultBytes,
      });
      return product * purgePeriodMs(occupancy, memory.limitBytes, purge) ** share;
    }, 1);
}

/** An engine that refreshes does so at half the TTL, unless told otherwise. */
export function lifetimeOf(ttlMs: number, refreshMs: number | null, { refreshes }: CacheTraits): Timing {
  return { ttlMs, refreshMs: refreshMs ?? (refreshes ? ttlMs / 2 : ttlMs) };
}

function whyUnseen({ sampling, counts, periodMs, prepared, product, traits }: Subject, seen: number): Outlook | null {
  if (sampling.executions.some(({ cut }) => cut)) {
    return blind(
      "The database keeps only the start of so long a statement, so its values cannot be told apart. Raise performance_schema_max_sql_text_length.",
    );
  }
  const expected = ((counts.calls - counts.hits) * coveredMs(sampling.spans)) / periodMs;
  if (seen >= MIN_SEEN || expected < MIN_CALLS) return null;
  if (prepared && !traits.cachesPrepared)
    return blind(`Applications prepare it, and ${product} does not cache prepared statements.`);
  return blind(
    `Only ${percent(seen)} of its executions show in the statement history. The rest are prepared, with parameters that the database never shows, or run on a backend that is not sampled.`,
  );
}

export function outlookOf(subject: Subject): Outlook {
  const { counts, periodMs, traits, proxies } = subject;
  const all = subject.sampling.executions;
  const sentOn = counts.calls - counts.hits + counts.refreshes;
  const seen = Math.min(1, all.length / coveredMs(subject.sampling.spans) / (sentOn / periodMs)) || 0;
  const unseen = whyUnseen(subject, seen);
  if (unseen) return unseen;
  // A cache that has never hit hides nothing.
  const cache = counts.hits > 0 ? subject.cache : null;
  if (!cache && counts.hits > counts.calls * MAX_FOREIGN_HITS) {
    return blind(
      "A cache that Cachedeck does not manage answers some of its calls, so the database sees only the rest.",
    );
  }

  const active = [{ fromMs: all[0]?.atMs ?? 0, toMs: all.at(-1)?.atMs ?? 0 }];
  const { executions, spans } = cache ? subject.sampling : within(subject.sampling, active);
  const sampledMs = coveredMs(spans);
  const neededMs = Math.max(MIN_SAMPLED_MS, (cache?.ttlMs ?? 0) * 2);
  const sampledCalls = cache ? (executions.length * counts.calls) / sentOn : executions.length;
  if (
    !(sampledCalls >= MIN_CALLS) ||
    (cache ? sampledMs : (active[0]?.toMs ?? 0) - (active[0]?.fromMs ?? 0)) < neededMs
  ) {
    return waitFor(
      `Too few samples so far: ${whole(executions.length)} executions in ${roughly(sampledMs)}. A forecast needs ${MIN_CALLS} calls over ${formatDuration(neededMs)}.`,
    );
  }

  const eligible = executions.filter(
    ({ inTransaction, account }) =>
      (traits.cachesInTransactions || !inTransaction) &&
      (account === null || (subject.accounts?.includes(account) ?? true)),
  );
  if (eligible.length === 0)
    return blind(
      `All its sampled calls are in transactions that ${subject.product} passes on, or from accounts that are left out.`,
    );
  const neverCached =
    1 - (eligible.length / executions.length) * (subject.prepared && !traits.cachesPrepared ? seen : 1);
  const lost = neverCached * (cache ? sentOn / counts.calls : 1);
  const purgeMsAt = purgesOf(subject);
  const passed = (sentOn / counts.calls - lost) / (1 - lost);
  const filter = cache ? { ...cache, passed, purgeMs: purgeMsAt?.(cache.ttlMs, passed) ?? Infinity } : NO_FILTER;
  const { ttlMs, refreshMs } = cache ?? lifetimeOf(1, null, traits);
  const expected = cache && subject.earlier && pointAt(subject.earlier, cache.ttlMs);
  const fits = expected?.saved && Math.abs(expected.hitRatio - counts.hits / counts.calls) <= MAX_DRIFT;
  const { curve, burstyUpToMs, hidesBursts } = predict(
    { ...entriesOf(eligible, subject), spans, filter, earlier: fits ? subject.earlier : null },
    { refreshAt: refreshMs / ttlMs, purgeMsAt },
  );
  const scaled = (share: number): number => Number((share * (1 - lost)).toFixed(4));
  const worst = curve.reduce((most, point) => (point.purged > most.purged ? point : most));
  const notes = [
    `From ${whole(executions.length)} ${cache ? "executions that got past its cache" : "calls"}, sampled over ${roughly(sampledMs)}, on ${subject.product}${proxies.length > 1 ? ` with a cache on each of ${proxies.length} nodes` : ""}.`,
    burstyUpToMs !== null &&
      `Its keys come in bursts: TTLs up to ${formatDuration(burstyUpToMs)} are replayed, and longer ones have a wide range until three of them have been sampled.`,
    hidesBursts &&
      (fits
        ? "Its cache hides how long bursts last, so shorter TTLs go by the sample from before it was cached."
        : "Its cache hides how long bursts last, so shorter TTLs have a wide range."),
    worst.purged >= NOTABLE_PURGES &&
      `It allows for ${subject.product}'s purges, which drop live entries early and cost up to ${whole(worst.purged * 100)} points, at ${formatDuration(worst.ttlMs)}. A larger cache is purged less often.`,
    spans.length > 1 && "The sample has gaps, which can hide bursts.",
    eligible.some(({ failed, warned }) => failed || warned) && "Some executions failed or raised a warning.",
    lost >= 0.01 &&
      `${percent(lost)} of its calls cannot hit: they are prepared, in transactions, or from accounts that are left out.`,
  ];
  return {
    curve: curve.map(({ ttlMs, hitRatio, low, high, saved }) => ({
      ttlMs,
      hitRatio: scaled(hitRatio),
      low: scaled(low),
      high: scaled(high),
      saved: scaled(saved),
    })),
    basis: notes.filter((note) => note !== false).join(" "),
    waiting: false,
    ...(cache && { earlier: subject.earlier }),
  };
}
