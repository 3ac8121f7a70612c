import { formatDuration } from "@cachedeck/core/time/duration";
import { MINUTE_MS } from "@cachedeck/core/time/units";
import { type inferParserType, parseAsInteger, parseAsString } from "nuqs/server";
import { shifted, shiftOf } from "#figures/earlier.ts";
import type { Range } from "#time/range.ts";
import { rangeParams } from "#time/range-params.ts";
import { resolveRange } from "#time/resolve.ts";
import type { Inputs, Outputs } from "#trpc/query-client.ts";

/** `from` and `to` are the later period. `saved` and `event` each stand for a whole comparison. */
export const compareParams = {
  ...rangeParams,
  /** How far back the earlier period lies, unless it has ends of its own. Without either, it comes just before. */
  back: parseAsString,
  beforeFrom: parseAsString,
  beforeTo: parseAsString,
  query: parseAsInteger,
  event: parseAsInteger,
  saved: parseAsInteger,
};

export type CompareParams = inferParserType<typeof compareParams>;

/** An earlier period that trails a moving one is written as moving too, so that it reads the same a moment later. */
export function earlierRange(params: CompareParams, timeZone: string, clockMs: number): Range {
  const { from, to, back, beforeFrom, beforeTo } = params;
  if (beforeFrom && beforeTo) return { from: beforeFrom, to: beforeTo };
  const nowMs = Math.ceil(clockMs / MINUTE_MS) * MINUTE_MS;
  const later = resolveRange({ from, to }, nowMs);
  if (!later) return { from, to };
  const shiftMs = (back && shiftOf(back, later.toMs, timeZone)) || later.toMs - later.fromMs;
  if (!from.startsWith("now") || !to.startsWith("now")) return shifted(later, shiftMs);
  const ago = (ms: number): string => `now-${formatDuration(nowMs - ms + shiftMs)}`;
  return { from: ago(later.fromMs), to: ago(later.toMs) };
}

export function compareInput(name: string, params: CompareParams, timeZone: string): Inputs["history"]["compare"] {
  const before = earlierRange(params, timeZone, Date.now());
  const periods = { beforeFrom: before.from, beforeTo: before.to, afterFrom: params.from, afterTo: params.to };
  return { name, ...periods, queryId: params.query ?? undefined };
}

/** Asks for what has happened since the earlier period began. */
export function markersInput({
  cluster,
  query,
  before,
  after,
}: Outputs["history"]["compare"]): Inputs["history"]["markers"] {
  const [from = after.from] = [before.from, after.from].sort();
  return { name: cluster, queryId: query?.id, from, to: "now" };
}
