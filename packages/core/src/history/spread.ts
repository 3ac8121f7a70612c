import { COUNT_INDEX, HISTOGRAM_START, type RecordKind } from "./layout.ts";
import { lengthOf, type Period } from "./period.ts";
import { packRecords, type Records, sumRecords } from "./records.ts";
import { Tally } from "./tally.ts";

/*
 * A part of a batch is the difference between what had built up by its end and by its start. What has built up is a
 * whole number that never falls and ends at the total, so the parts add up exactly however the batch is cut.
 */
type BuiltUp = (record: Tally, index: number, elapsed: number, phase: number) => number;

const GOLDEN_RATIO = 0.6180339887498949;

/** `phase` differs between records, or every rare call would land in the middle of the batch. */
function evenly(total: number, elapsed: number, phase: number): number {
  return elapsed >= 1 ? total : Math.min(total, Math.floor(total * elapsed + (phase % 1)));
}

/** Time, rows and the like go where the calls that caused them go, so that each part has the batch's own means. */
function inStep(total: number, leaderPart: number, leaderTotal: number, elapsed: number): number {
  if (leaderTotal === 0) return evenly(total, elapsed, 0);
  return leaderPart === leaderTotal ? total : Math.floor((total * leaderPart) / leaderTotal);
}

function queryBuiltUp(record: Tally, index: number, elapsed: number, phase: number): number {
  const total = record.get(index);
  if (index >= HISTOGRAM_START) return evenly(total, elapsed, phase + index * GOLDEN_RATIO);
  const follow = (leader: number): number =>
    inStep(total, queryBuiltUp(record, leader, elapsed, phase), record.get(leader), elapsed);
  const hits = Math.min(record.get(COUNT_INDEX.hits), record.get(COUNT_INDEX.calls));
  const misses = record.get(COUNT_INDEX.calls) - hits;

  switch (index) {
    case COUNT_INDEX.calls:
      return evenly(hits, elapsed, phase) + evenly(misses, elapsed, phase);
    case COUNT_INDEX.hits:
    case COUNT_INDEX.refreshes:
    case COUNT_INDEX.executions:
      return evenly(total, elapsed, phase);
    case COUNT_INDEX.doubtful:
    case COUNT_INDEX.bypasses:
      return inStep(total, evenly(misses, elapsed, phase), misses, elapsed);
    case COUNT_INDEX.callTimeUs:
      return follow(COUNT_INDEX.calls);
    case COUNT_INDEX.cpuUs:
      return follow(COUNT_INDEX.cpuExecutions);
    default:
      return follow(COUNT_INDEX.executions);
  }
}

function nodeBuiltUp(record: Tally, index: number, elapsed: number): number {
  const measuredMs = record.get(index - (index % 2));
  return inStep(record.get(index), evenly(measuredMs, elapsed, 0.5), measuredMs, elapsed);
}

const BUILT_UP: Record<RecordKind, BuiltUp> = {
  query: queryBuiltUp,
  cluster: queryBuiltUp,
  node: nodeBuiltUp,
  placement: (record, index, elapsed, phase) => evenly(record.get(index), elapsed, phase),
};

/** The share of `records`, which were counted over `whole`, that falls in `part`. */
export function shareOf(kind: RecordKind, records: Records, whole: Period, part: Period): Records {
  const start = Math.max(0, (part.fromMs - whole.fromMs) / lengthOf(whole));
  const end = Math.min(1, (part.toMs - whole.fromMs) / lengthOf(whole));
  if (start === 0 && end === 1) return records;

  const builtUp = BUILT_UP[kind];
  const share = new Tally();
  return packRecords((put) => {
    sumRecords([records], (key, record) => {
      const phase = ((key + whole.fromMs) * GOLDEN_RATIO) % 1;
      let isEmpty = true;
      share.clear();
      record.forEach((_, index) => {
        const value = builtUp(record, index, end, phase) - builtUp(record, index, start, phase);
        share.add(index, value);
        isEmpty &&= value === 0;
      });
      if (!isEmpty) put(key, share);
    });
  });
}
