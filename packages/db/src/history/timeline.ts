import { type Column, packColumns } from "@cachedeck/core/history/columns";
import { RECORD_KINDS, type RecordKind } from "@cachedeck/core/history/layout";
import { lengthOf, overlapOf, type Period, unionOf } from "@cachedeck/core/history/period";
import { type Bucket, planBuckets, type Shortcut, shorten, snapOutward } from "@cachedeck/core/history/plan";
import type { Polling } from "@cachedeck/core/history/points";
import { type Records, selectRecords, type Term } from "@cachedeck/core/history/records";
import { shareOf } from "@cachedeck/core/history/spread";
import { DAY_MS } from "@cachedeck/core/time/units";
import type { Pool } from "pg";
import { checkLayout } from "./buckets.ts";
import { fetchColumns, fetchEveryRecord, fetchRecords, fetchSpanRecords } from "./fetch.ts";
import { type ClusterState, STATE_FIELDS } from "./state.ts";

/** Neither snapping nor a shortcut takes a read further than this from its range. */
const MARGIN_MS = DAY_MS;

export interface Scope extends Period {
  clusterId: number;
}

interface Span extends Period {
  id: number;
  layout: number;
  homeLevel: number;
}

interface SpanPart {
  span: Span;
  part: Period;
}

interface Plan {
  buckets: Bucket[];
  spanParts: SpanPart[];
}

export interface ColumnWindow extends Polling {
  /** For each column asked for, the packed tallies whose sum it is. */
  columns: Map<Column, Uint8Array[]>;
}

export interface RecordWindow extends Period {
  /** The window's records are the sum of these. */
  lists: Term[];
}

/** One cluster's history around one range. Every read goes through here, so none can leave out a tier or a span. */
export class Timeline {
  readonly state: ClusterState;
  /** The range asked for, widened to whole buckets. */
  readonly range: Period;
  readonly #pool: Pool;
  readonly #clusterId: number;
  readonly #spans: Span[];

  private constructor(pool: Pool, scope: Scope, state: ClusterState, spans: Span[]) {
    this.state = state;
    this.range = snapOutward(state, scope);
    this.#pool = pool;
    this.#clusterId = scope.clusterId;
    this.#spans = spans;
  }

  static async open(pool: Pool, scope: Scope): Promise<Timeline> {
    const { rows } = await pool.query<{ state: ClusterState; spans: Span[] }>({
      name: "history-open",
      text: `
        SELECT json_build_object(${STATE_FIELDS}) AS state, to_json(ARRAY(
          SELECT json_build_object('id', id, 'layout', layout, 'homeLevel', home_tier, 'fromMs', from_ms, 'toMs', to_ms)
          FROM history.spans WHERE cluster_id = $1 AND to_ms > $2::bigint AND from_ms < $3::bigint
        )) AS spans
        FROM history.clusters c WHERE cluster_id = $1`,
      values: [scope.clusterId, Math.floor(scope.fromMs - MARGIN_MS), Math.ceil(scope.toMs + MARGIN_MS)],
    });
    const empty = { firstMs: 0, lastMs: 0, pollMs: 0, keptFromMs: [], completeUntilMs: [] };
    const { state = empty, spans = [] } = rows[0] ?? {};
    for (const span of spans) checkLayout(span.layout);
    return new Timeline(pool, scope, state, spans);
  }

  /** Opens the same cluster at another time. */
  at(period: Period): Promise<Timeline> {
    return Timeline.open(this.#pool, { ...period, clusterId: this.#clusterId });
  }

  /** The stored buckets that make up a snapped window. */
  bucketsIn(window: Period): Bucket[] {
    return this.#plan(window).buckets;
  }

  /** How each window was polled, and its `columns`. With `queryIds`, the columns may leave other queries out. */
  async readColumns(
    windows: readonly Period[],
    columns: readonly Column[],
    queryIds?: readonly number[],
  ): Promise<ColumnWindow[]> {
    const plans = windows.map((window) => this.#plan(window));
    const buckets = plans.flatMap((plan) => plan.buckets);
    const stored = await fetchColumns(this.#pool, this.#clusterId, buckets, columns);
    const shares = columns.length > 0 ? await this.#readShares(plans, "query", queryIds) : [];

    return windows.map(({ fromMs, toMs }, place) => {
      const { buckets = [], spanParts = [] } = plans[place] ?? {};
      const rows = buckets.flatMap((bucket) => stored.get(bucket) ?? []);
      const polled = unionOf([...rows.flatMap((row) => row.polled), ...spanParts.map(({ part }) => part)]);
      const packed = [
        ...rows.map((row) => row.columns),
        ...(shares[place] ?? []).map((share) => packColumns(share, columns)),
      ];
      return {
        fromMs,
        toMs,
        polledMs: polled.reduce((sum, period) => sum + lengthOf(period), 0),
        grainMs: Math.max(0, ...rows.map((row) => row.grainMs), ...spanParts.map(({ span }) => lengthOf(span))),
        columns: new Map(columns.map((column, index) => [column, packed.flatMap((each) => each[index] ?? [])])),
      };
    });
  }

  /** The records of each window. With `keys`, only those. */
  async readRecords(windows: readonly Period[], kind: RecordKind, keys?: readonly number[]): Promise<RecordWindow[]> {
    const plans = windows.map((window) => this.#plan(window));
    const shortcuts = plans.map(({ buckets }) => this.#shorten(buckets));
    const buckets = shortcuts.flatMap(({ added, takenAway }) => [...added, ...takenAway]);
    const stored = keys
      ? await fetchRecords(this.#pool, this.#clusterId, buckets, kind, keys)
      : await fetchEveryRecord(this.#pool, this.#clusterId, buckets, kind);
    const shares = await this.#readShares(plans, kind, keys);
    const recordsIn = (list: Bucket[] = []): Records[] => list.flatMap((bucket) => stored.get(bucket) ?? []);
    return windows.map(({ fromMs, toMs }, place) => ({
      fromMs,
      toMs,
      lists: [
        ...recordsIn(shortcuts[place]?.added),
        ...(shares[place] ?? []),
        ...recordsIn(shortcuts[place]?.takenAway).map((less) => ({ less })),
      ],
    }));
  }

  /** A span is in the buckets of its home tier and not in the finer ones, so those do not add up to them. */
  #shorten(buckets: Bucket[]): Shortcut {
    const isSum = (bucket: Bucket): boolean =>
      lengthOf(bucket) <= MARGIN_MS &&
      !this.#spans.some((span) => span.homeLevel >= bucket.level && overlapOf(span, bucket));
    return buckets.length < 3 ? { added: buckets, takenAway: [] } : shorten(this.state, buckets, isSum);
  }

  #plan(window: Period): Plan {
    const buckets = planBuckets(this.state, window, { fromMs: this.state.firstMs, toMs: this.state.lastMs });
    const spanParts = this.#spans.flatMap((span) => {
      if (!overlapOf(span, window)) return [];
      const finer = buckets.filter((bucket) => bucket.level < span.homeLevel);
      return unionOf(finer).flatMap((run) => {
        const part = overlapOf(run, span);
        return part ? [{ span, part }] : [];
      });
    });
    return { buckets, spanParts };
  }

  /** For each plan, its shares of the batches that were too long to be written to its buckets. */
  async #readShares(plans: readonly Plan[], kind: RecordKind, keys?: readonly number[]): Promise<Records[][]> {
    const ids = new Set(plans.flatMap((plan) => plan.spanParts.map(({ span }) => span.id)));
    if (ids.size === 0) return [];
    const wanted = keys && new Set(keys);
    const records = await fetchSpanRecords(this.#pool, this.#clusterId, [...ids], RECORD_KINDS.indexOf(kind));
    if (wanted) for (const [id, all] of records) records.set(id, selectRecords(all, wanted));
    return plans.map((plan) =>
      plan.spanParts.map(({ span, part }) => shareOf(kind, records.get(span.id) ?? new Uint8Array(), span, part)),
    );
  }
}
