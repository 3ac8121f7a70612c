import { type Interval, MAX_INTERVALS, MAX_PASSES, type Pass, type SysbenchReport } from "../run.ts";
import { NUMBER, readCount, readDecimal, readUngrouped, sumOf, unreadable } from "./numbers.ts";

/** A space in `pattern` is any white space or none, since a paste may have lost or added line breaks. */
function phrase(pattern: string): RegExp {
  const spaced = pattern.replaceAll(" ", "\\s{0,80}");
  return new RegExp(
    spaced.replace(/\{([a-z]\w+)\}/g, (_, name: string) => `(?<${name}>${NUMBER})`),
    "g",
  );
}

const PHRASES = {
  start: phrase("Number of threads: (?<threads>\\d{1,6})"),
  interval: phrase(
    "\\[ {at}s \\] thds: (?<threads>\\d{1,6}) (?:tps: {tps} qps: {qps} \\(r/w/o:[^)]{0,120}\\)|eps: {eps}) lat \\(ms, (?<percentile>\\d{1,3})%\\): {latency}",
  ),
  oldInterval: phrase(
    "\\[ {at}s \\] threads: (?<threads>\\d{1,6}), tps: {tps}, reads(?:/s)?: {reads}, writes(?:/s)?: {writes},? response time: {latency} ms \\((?<percentile>\\d{1,3})%\\)",
  ),
  checkpoint: phrase("Checkpoint report:"),
  summary: phrase("queries performed:"),
  total: phrase("total: {count}"),
  transactions: phrase("transactions: {count} \\( {rate} per sec"),
  queries: phrase("queries: {count} \\( {rate} per sec"),
  time: phrase("(?:total time|time elapsed): {seconds} s"),
  mean: phrase("avg: {latency}"),
  percentile: phrase("(?<percentile>\\d\\d|100)(?:th)? percentile: {latency}"),
};

interface Draft extends Omit<Pass, "durationS"> {
  /** sysbench's clock, which runs on across checkpoints. */
  startS: number;
  endS: number | null;
  isCheckpoint: boolean;
  intervals: (Interval & { tps: number | null })[];
}

function newDraft(threads: number | null, startS: number): Draft {
  const unknown = { queries: null, qps: null, tps: null, meanMs: null, p95Ms: null, endS: null };
  return { ...unknown, threads, startS, isCheckpoint: false, intervals: [] };
}

function meanOf(values: (number | null)[]): number | null {
  const sum = sumOf(values);
  return sum === null ? null : sum / values.length;
}

/** Without its totals, a pass has the mean of its intervals' rates. Their percentiles cannot be combined. */
function passOf({ startS, endS, intervals, isCheckpoint, ...totals }: Draft): Pass {
  const durationS = Math.max(0, (endS ?? intervals.at(-1)?.atS ?? 0) - startS);
  const counted = totals.queries !== null && endS !== null && durationS > 0 ? totals.queries / durationS : null;
  return {
    ...totals,
    durationS,
    qps: totals.qps ?? counted ?? meanOf(intervals.map(({ qps }) => qps)),
    tps: totals.tps ?? meanOf(intervals.map(({ tps }) => tps)),
  };
}

/** A long run keeps the mean throughput and the worst p95 of each few intervals. */
function thinned(intervals: Interval[]): Interval[] {
  const size = Math.ceil(intervals.length / MAX_INTERVALS);
  return [...Map.groupBy(intervals, (_, at) => Math.floor(at / size)).values()].map((group) => {
    const p95s = group.flatMap(({ p95Ms }) => p95Ms ?? []);
    return {
      atS: group.at(-1)?.atS ?? 0,
      qps: meanOf(group.map(({ qps }) => qps)),
      p95Ms: p95s.length > 0 ? Math.max(...p95s) : null,
    };
  });
}

function reportOf(drafts: Draft[]): SysbenchReport {
  const passes = drafts.map(passOf);
  let offsetS = 0;
  const intervals = drafts.flatMap((draft, at) => {
    const shiftS = offsetS - draft.startS;
    offsetS += passes[at]?.durationS ?? 0;
    return draft.intervals.map(({ atS, qps, p95Ms }) => ({ atS: Math.max(0, atS + shiftS), qps, p95Ms }));
  });
  return { passes, intervals: thinned(intervals) };
}

/** Reads the output of sysbench 0.5 or 1.0, or of several invocations one after another. */
export function readSysbench(source: string): { report: SysbenchReport; warnings: string[] } | null {
  const found = Object.entries(PHRASES)
    .flatMap(([kind, pattern]) =>
      [...source.matchAll(pattern)].map(({ index, groups = {} }) => ({ kind, index, groups })),
    )
    .sort((a, b) => a.index - b.index);
  const warnings = new Set<string>();
  let draft = newDraft(null, 0);
  const drafts = [draft];

  for (const { kind, index, groups } of found) {
    const excerpt = (name: string): Parameters<typeof readCount>[0] => ({ source, index, text: groups[name] ?? "" });
    const decimal = (name: string): number | null => (groups[name] === undefined ? null : readDecimal(excerpt(name)));
    const begin = (next: Draft): void => {
      if (drafts.length > MAX_PASSES) {
        throw unreadable({ source, index }, `this is more than ${MAX_PASSES} sysbench runs.`, "Split the file.");
      }
      draft = next;
      drafts.push(next);
    };
    const p95Ms = (): number | null => {
      if (groups.percentile === "95") return decimal("latency");
      warnings.add(`sysbench reported percentile ${groups.percentile}, so it gives no p95. Use --percentile=95.`);
      return null;
    };
    const opens = ["interval", "oldInterval", "checkpoint", "summary", "transactions", "time"].includes(kind);
    if (opens && draft.endS !== null) begin(newDraft(draft.threads, draft.isCheckpoint ? draft.endS : 0));

    switch (kind) {
      case "start":
        begin(newDraft(Number(groups.threads), 0));
        break;
      case "interval":
      case "oldInterval": {
        const atS = readUngrouped(excerpt("at"));
        if (atS < (draft.intervals.at(-1)?.atS ?? 0)) begin(newDraft(null, 0));
        if (draft.intervals.length === 0) draft.threads = Math.max(draft.threads ?? 0, Number(groups.threads));
        const qps = decimal("qps") ?? sumOf([decimal("reads"), decimal("writes")]);
        const tps = decimal("tps") ?? decimal("eps");
        // A second in which nothing finished is printed with a latency of 0.
        draft.intervals.push({ atS, qps, tps, p95Ms: p95Ms() || null });
        break;
      }
      case "checkpoint":
        draft.isCheckpoint = true;
        break;
      case "total":
        if (draft.endS === null) draft.queries = readCount(excerpt("count"));
        break;
      case "transactions":
        draft.tps = decimal("rate");
        break;
      case "queries":
        draft.queries = readCount(excerpt("count"));
        draft.qps = decimal("rate");
        break;
      case "time":
        draft.endS = readUngrouped(excerpt("seconds"));
        break;
      case "mean":
        if (draft.endS !== null) draft.meanMs ??= decimal("latency");
        break;
      case "percentile":
        // Some builds print 0.00 here whatever the latency.
        if (draft.endS !== null) draft.p95Ms ??= p95Ms() || null;
        break;
    }
  }

  const real = drafts.filter(({ intervals, endS, tps }) => intervals.length > 0 || endS !== null || tps !== null);
  const isSysbench = found.some(({ kind }) => !["total", "time", "mean", "percentile"].includes(kind));
  if (real.length === 0 || !isSysbench) return null;
  if (real.some(({ endS }) => endS === null)) warnings.add("sysbench's output stops before its totals end.");
  return { report: reportOf(real), warnings: [...warnings].slice(0, 5) };
}
