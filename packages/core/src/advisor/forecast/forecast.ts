import type { CacheTraits } from "../../caches/rule.ts";
import type { QueryCounts } from "../../history/sample.ts";
import { formatDuration } from "../../time/duration.ts";
import { percent, roughly, whole } from "../../words.ts";
import { coveredMs, type EntryTraits, type Execution, type QuerySampling, within } from "../sample.ts";
import type { CurvePoint } from "./curve.ts";
import { type Observation, predictCached, predictUncached } from "./predict.ts";
import type { Lifetime } from "./replay.ts";

/** What caching a query would do, or why that cannot be said. */
export interface Outlook {
  curve: CurvePoint[] | null;
  /** What the curve rests on, or why there is none. */
  basis: string;
  /** More of the same traffic will bring a curve. */
  waiting: boolean;
}

/** An outlook with what turns its shares into load, as stored for each query. */
export interface Forecast extends Outlook {
  atMs: number;
  callsPerSecond: number;
  /** For each execution. */
  cpuUs: number | null;
  timeUs: number | null;
  /** Rows written to the tables that it reads. */
  writesPerSecond: number | null;
}

/** What was expected of a cache when it was made, or last given another TTL. */
export interface KeptForecast {
  ttlMs: number;
  sinceMs: number;
  /** `null` if there was no forecast then. */
  expected: (Pick<CurvePoint, "hitRatio" | "low" | "high"> & { cpuSavedCores: number | null }) | null;
}

export interface Subject extends EntryTraits {
  sampling: QuerySampling;
  /** Over the same period as the sampling, gaps included. */
  counts: QueryCounts;
  periodMs: number;
  /** The cache of ours that is in place for it. */
  cache: Lifetime | null;
  /** The accounts that the cache covers, or would. `null` for all. */
  accounts: readonly string[] | null;
  prepared: boolean;
  product: string;
  traits: CacheTraits;
  /** Each proxy's share of the traffic. */
  shares: readonly number[];
  /** The backends see each proxy at an address of its own. */
  proxiesDistinct: boolean;
}

const MIN_CALLS = 30;
const MIN_SAMPLED_MS = 10_000;
/** Of the executions that the proxies sent on. */
const MIN_SEEN = 0.6;
const MAX_FOREIGN_HITS = 0.05;

const waitFor = (basis: string): Outlook => ({ curve: null, basis, waiting: true });
const blind = (basis: string): Outlook => ({ curve: null, basis, waiting: false });

export function savedCores({ callsPerSecond }: Forecast, { saved }: CurvePoint, costUs: number | null): number | null {
  return costUs === null ? null : (callsPerSecond * saved * costUs) / 1e6;
}

function observe(executions: readonly Execution[], spans: Observation["spans"], subject: Subject): Observation {
  const { traits, keyHoldsComments, dropsWarnings, proxiesDistinct, shares, cache } = subject;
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
  const refreshAt = cache ? cache.refreshMs / cache.ttlMs : lifetimeOf(1, null, traits).refreshMs;
  return { calls, entries: entries.size, spans, shares: proxiesDistinct ? [1] : shares, refreshAt };
}

/** An engine that refreshes does so at half the TTL, unless told otherwise. */
export function lifetimeOf(ttlMs: number, refreshMs: number | null, { refreshes }: CacheTraits): Lifetime {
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
  const { counts, periodMs, traits, shares } = subject;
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
  const observation = observe(eligible, spans, { ...subject, cache });
  const neverCached =
    1 - (eligible.length / executions.length) * (subject.prepared && !traits.cachesPrepared ? seen : 1);
  const lost = neverCached * (cache ? sentOn / counts.calls : 1);
  const { curve, burstyUpToMs } = cache
    ? predictCached(observation, { ...cache, passed: (sentOn / counts.calls - lost) / (1 - lost) })
    : predictUncached(observation);
  const scaled = (share: number): number => Number((share * (1 - lost)).toFixed(4));
  const notes = [
    `From ${whole(executions.length)} ${cache ? "executions that got past its cache" : "calls"}, sampled over ${roughly(sampledMs)}, on ${subject.product}${shares.length > 1 ? ` with a cache on each of ${shares.length} nodes` : ""}.`,
    burstyUpToMs !== null &&
      `Its keys come in bursts: TTLs up to ${formatDuration(burstyUpToMs)} are replayed, and longer ones have a wide range until three of them have been sampled.`,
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
  };
}
