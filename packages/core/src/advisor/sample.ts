import { lengthOf, overlapOf, type Period } from "../history/period.ts";
import type { PurgeTraits } from "./purge.ts";

/** One select as a backend ran it. Its text stays on the server, which sends only salted hashes. */
export interface Execution {
  /** When it ended, on our clock. */
  atMs: number;
  durationMs: number;
  /** A 32-bit hash of the exact text. */
  key: number;
  /** A hash of the text without its comments. */
  bareKey: number;
  /** `null` once the connection has closed. */
  account: string | null;
  clientHost: string | null;
  /** The server kept only the start of the text, so different statements may share a key. */
  cut: boolean;
  warned: boolean;
  failed: boolean;
  inTransaction: boolean;
}

/** Every select that ended within the span. It starts where the last one ended, unless the server has forgotten some. */
export interface StatementSample extends Period {
  statements: { schema: string | null; digest: string; executions: Execution[] }[];
  /** How many statements were read, selects or not, and how many the server keeps. */
  rows: number;
  ringRows: number;
  /** Rows written so far, by lower-case `schema.table`. Read less often than the statements. */
  tableWrites: Map<string, number> | null;
  /** What the read cost the server: CPU time where it measures that, otherwise elapsed time. */
  costMs: number;
}

/** What is known of one query's executions: all of those within `spans`, oldest first. */
export interface QuerySampling {
  executions: readonly Execution[];
  spans: readonly Period[];
}

/** How a proxy treats one statement that it has a cache for. */
export interface CacheInspection {
  /** The rules that the statement meets, in order, one line each. */
  walk: string[];
  /** The rule that keeps ours from having its effect, and what to do about it. */
  override: { cause: string; fix: string } | null;
  /** Results of this size or more are not dependably stored. */
  sizeLimit: { bytes: number; fix: string } | null;
  /** How to have results with a warning stored. `null` where they are already. */
  warningFix: string | null;
}

export function coveredMs(spans: readonly Period[]): number {
  return spans.reduce((sum, span) => sum + lengthOf(span), 0);
}

/** The time that both lists cover. Each is in order and free of overlaps. */
export function intersectSpans(a: readonly Period[], b: readonly Period[]): Period[] {
  return a.flatMap((one) => b.flatMap((other) => overlapOf(one, other) ?? []));
}

/** The part of a sampling that lies within `spans`. */
export function within(sampling: QuerySampling, limits: readonly Period[]): QuerySampling {
  const spans = intersectSpans(sampling.spans, limits);
  let index = 0;
  const executions = sampling.executions.filter(({ atMs }) => {
    while (atMs > (spans[index]?.toMs ?? Infinity)) index++;
    return atMs >= (spans[index]?.fromMs ?? Infinity);
  });
  return { executions, spans };
}

/**
 * A connection that has closed leaves no account or address, and taking that for one more client would split each key in
 * two. Its executions get the client of the one before, which is as good as a draw from them all.
 */
export function guessClients(executions: readonly Execution[]): Execution[] {
  let known = executions.find(({ account }) => account !== null);
  return executions.map((execution) => {
    if (execution.account !== null) known = execution;
    return !known || known === execution
      ? execution
      : { ...execution, account: known.account, clientHost: known.clientHost };
  });
}

/** What a proxy makes an entry of. */
export interface EntryTraits {
  /** Statements that differ only in a comment get an entry each. */
  keyHoldsComments: boolean;
  /** A result that raised a warning gets none. */
  dropsWarnings: boolean;
  /** `null` where every entry lives out its TTL. */
  purge: PurgeTraits | null;
}
