import { FORECAST_FRESH_MS } from "@cachedeck/core/advisor/ranking";
import { findCacheableIds } from "@cachedeck/db/advisor/stored";
import type { ClusterContext, Round } from "../cluster/task.ts";
import type { LiveCache } from "./live-cache.ts";
import { type Demand, HORIZON_MS, type SampleBook } from "./sample-book.ts";

/** How many uncached queries get a forecast: in one cluster, and in all the clusters of this process. */
const MAX_QUERIES = { cluster: 300, process: 3000 };
/** A new query is sampled for this long whatever its rank, since it has yet to be judged and ranked. */
const NEWCOMER_POLLS = 12;
/** With this many calls in that time, its first forecast is worth extra reads. */
const BUSY_CALLS = 10;
/** A forecast is made again once this share of its sample is new, or this share of its calls. */
const NEWS = { sample: 0.07, calls: 0.3 };
const REFRESH_MS = FORECAST_FRESH_MS / 2;

/** The sums fade over the sample's horizon. */
interface Activity {
  firstCallMs: number;
  lastCallMs: number;
  backendTimeUs: number;
  calls: number;
  callsSinceForecast: number;
}

interface Made {
  atMs: number;
  sampledUntilMs: number;
  revision: number | undefined;
}

const shortlists = new Set<Shortlist>();

/** Knows which of a cluster's queries get a forecast, those with a cache and the costliest others, and which are due. */
export class Shortlist {
  readonly #context: ClusterContext;
  readonly #activity = new Map<number, Activity>();
  readonly #made = new Map<number, Made>();
  #revisions = new Map<number, number>();
  #costliest = new Set<number>();
  #nowMs = 0;
  #chosenAtMs = 0;
  #lastCallMs = 0;

  constructor(context: ClusterContext) {
    this.#context = context;
    shortlists.add(this);
    context.signal.addEventListener("abort", () => shortlists.delete(this), { once: true });
  }

  get demand(): Demand {
    const isYoung = (queryId: number): boolean => {
      const activity = this.#activity.get(queryId);
      return activity !== undefined && activity.calls >= BUSY_CALLS && this.#isNewcomer(activity.firstCallMs);
    };
    return {
      lastCallMs: this.#lastCallMs,
      urgent: this.#costliest.values().some(isYoung),
      isWanted: (queryId: number): boolean =>
        this.#costliest.has(queryId) ||
        this.#revisions.has(queryId) ||
        this.#isNewcomer(this.#activity.get(queryId)?.firstCallMs ?? 0),
    };
  }

  observe({ atMs, batches }: Round): void {
    const kept = Math.exp((this.#nowMs - atMs) / HORIZON_MS);
    this.#nowMs = atMs;
    for (const [queryId, activity] of this.#activity) {
      activity.backendTimeUs *= kept;
      activity.calls *= kept;
      if (atMs - activity.lastCallMs > HORIZON_MS) this.#activity.delete(queryId);
    }
    for (const { queryId, calls, backendTimeUs } of batches.flatMap(({ queries }) => queries)) {
      let activity = this.#activity.get(queryId);
      if (!activity) {
        if (calls === 0) continue;
        activity = { firstCallMs: atMs, lastCallMs: atMs, backendTimeUs: 0, calls: 0, callsSinceForecast: 0 };
        this.#activity.set(queryId, activity);
      }
      activity.backendTimeUs += backendTimeUs;
      activity.calls += calls;
      activity.callsSinceForecast += calls;
      if (calls > 0) activity.lastCallMs = this.#lastCallMs = atMs;
    }
  }

  noteCaches(caches: readonly LiveCache[]): void {
    this.#revisions = new Map(caches.map(({ queryId, revision }) => [queryId, revision]));
  }

  ranSince(queryId: number, atMs: number): boolean {
    return (this.#activity.get(queryId)?.lastCallMs ?? 0) > atMs;
  }

  /** Those whose forecasts are out of date, the longest waiting first. They count as made from now on. */
  async takeDue(book: SampleBook, limit: number): Promise<number[]> {
    if (this.#isNewcomer(this.#lastCallMs)) await this.#choose();
    const listed = new Set([...this.#revisions.keys(), ...this.#costliest]);
    for (const queryId of this.#made.keys()) if (!listed.has(queryId)) this.#made.delete(queryId);
    const madeAtMs = (queryId: number): number => this.#made.get(queryId)?.atMs ?? 0;
    const due = [...listed]
      .filter((queryId) => this.#isDue(queryId, book))
      .sort((a, b) => madeAtMs(a) - madeAtMs(b))
      .slice(0, limit);
    for (const queryId of due) {
      const revision = this.#revisions.get(queryId);
      this.#made.set(queryId, { atMs: this.#nowMs, sampledUntilMs: book.untilMs, revision });
      const activity = this.#activity.get(queryId);
      if (activity) activity.callsSinceForecast = 0;
    }
    return due;
  }

  #isNewcomer(sinceMs: number): boolean {
    return this.#chosenAtMs - sinceMs < NEWCOMER_POLLS * this.#context.pollIntervalMs;
  }

  async #choose(): Promise<void> {
    const ranked = [...this.#activity]
      .filter(([queryId]) => !this.#revisions.has(queryId))
      .sort(([, a], [, b]) => b.backendTimeUs - a.backendTimeUs || b.calls - a.calls)
      .slice(0, MAX_QUERIES.cluster * 10)
      .map(([queryId]) => queryId);
    const cacheable = await findCacheableIds(this.#context.store.pool, ranked);
    const limit = Math.min(MAX_QUERIES.cluster, Math.ceil(MAX_QUERIES.process / shortlists.size));
    this.#costliest = new Set(ranked.filter((queryId) => cacheable.has(queryId)).slice(0, limit));
    this.#chosenAtMs = this.#nowMs;
  }

  #isDue(queryId: number, book: SampleBook): boolean {
    const made = this.#made.get(queryId);
    if (!made || made.revision !== this.#revisions.get(queryId)) return true;
    const activity = this.#activity.get(queryId);
    if (!activity) return false;
    return (
      this.#nowMs - made.atMs >= REFRESH_MS ||
      activity.callsSinceForecast >= activity.calls * NEWS.calls ||
      book.shareAfter(queryId, made.sampledUntilMs) >= NEWS.sample
    );
  }
}
