import { type Counters, MAX_PASSES, type PerfReport } from "../run.ts";
import { type Excerpt, NUMBER, readCount, readDecimal, readUngrouped, sumOf, unreadable } from "./numbers.ts";

const EVENTS = {
  "task-clock": "cpuS",
  "cpu-clock": "cpuS",
  "cpu-cycles": "cycles",
  cycles: "cycles",
  instructions: "instructions",
  "cache-misses": "cacheMisses",
  "context-switches": "contextSwitches",
  cs: "contextSwitches",
  "block:block_rq_issue": "blockRequests",
  duration_time: "elapsedS",
} as const satisfies Record<string, keyof Counters | "elapsedS">;
type Figure = (typeof EVENTS)[keyof typeof EVENTS];

/** Hybrid CPUs count on each kind of core apart, as in `cpu_core/cycles/u` or `cpu_atom/cycles:u/`. */
const EVENT = `(?:(?<pmu>[a-z]\\w{1,30})/)?(?<event>${Object.keys(EVENTS).join("|")})(?::(?<scope>[ukhpPGHSDIWe]{1,6}))?(?:/(?<pmuScope>[ukhpPGH]{0,6}))?(?![a-z_-])`;
const UNKNOWN = "<not\\s{1,3}(?:supported|counted)>";
const MARK = "[,;|\\t]";
/** A cell as a spreadsheet saves it: quoted, grouped or with an exponent. Its last digits alone would pass for a count. */
const RESAVED = `(?<=")\\d[^"\\n]{0,39}(?=")|${NUMBER}(?:E\\+\\d{1,3}|(?=[;|\\t]))`;

/** No form depends on where lines end, since a paste may have lost the breaks. */
const FORMS = [
  `(?<![\\d.,])(?=[\\d<])(?<!CPU\\d{0,4}|E\\+|#\\s{0,20})(?<value>${NUMBER}|${UNKNOWN})(?:\\s{0,3}(?<rounded>[kKMGB]))?\\s{1,80}(?:(?<unit>msec|ns)\\s{1,40})?${EVENT}`,
  // -x. In a locale with a decimal comma, perf 6.1 writes "1,68,msec".
  `(?<![\\d.])(?<value>${RESAVED}|\\d{1,24}(?:[.,]\\d{1,6}(?=.{1,3}msec)|\\.\\d{1,6})?|${UNKNOWN})"?(?<mark>${MARK}) ?"?(?<unit>msec|ns)?"?\\k<mark> ?"?${EVENT}`,
  // -j
  `"counter-value"\\s?:\\s?"(?<value>\\d{1,24}(?:[.,]\\d{1,6}(?=.{1,15}msec))?|${UNKNOWN})(?:[.,]0+)?",\\s?"unit"\\s?:\\s?"(?<unit>msec|ns)?",\\s?"event"\\s?:\\s?"${EVENT}`,
].map((form) => new RegExp(form, "g"));

const HEADER = /Performance\s+counter\s+stats\s+for\s+(?:['‘](?:\S{0,200}\/)?(?<program>[\w.-]{1,40}))?/g;
const HEADER_END = /['’](?:\s\(\d+ runs\))?:(?=\s|\d|$)/;
const ELAPSED = new RegExp(
  `(?<value>${NUMBER})(?:\\s\\+-\\s{1,3}[\\d.,]{1,20})?\\s{1,3}seconds\\s+time\\s+elapsed`,
  "g",
);
const STARTED = /#\sstarted\son\s[\w\s]{1,16}:\d\d:\d\d\s\d{4}/g;
const MAX_ROWS = 20_000;
/** With -I, -A or --per-core, an event has a row for each moment and each part of the machine. */
const ROW_NAME = /(?<time>\d+\.\d{9})?[\s,;|]*(?<part>CPU\d+|[SN]\d[\w-]*[\s,;|]+\d+|[a-z_]+-\d+)?[\s,;|]*$/;
const CLIENTS = /^(?:mysql|mariadb|mysqlsh|mysqlslap|mariadb-slap|sysbench)$/;

interface Row {
  figure: Figure;
  event: string;
  /** "u" for user space only, "k" for the kernel only, empty for everything. */
  scope: string;
  part: string;
  timeS: number | null;
  value: number | null;
  index: number;
}

function readValue(figure: Figure, unit: string | undefined, excerpt: Excerpt, decimalMark?: string): number | null {
  if (excerpt.text.startsWith("<")) return null;
  if (figure === "elapsedS") return readCount(excerpt) / 1e9;
  if (figure !== "cpuS") return readCount(excerpt);
  // A clock with no unit is in milliseconds where it has decimals, and otherwise in nanoseconds.
  const inMs = unit === "msec" || (unit === undefined && /[.,](?:\d\d|\d{6})$/.test(excerpt.text));
  return inMs ? readDecimal(excerpt, decimalMark) / 1e3 : readCount(excerpt) / 1e9;
}

function readRows(source: string, from: number, to: number, decimalMark: string | undefined): Row[] {
  const text = source.slice(from, to);
  const matches = FORMS.map((form) =>
    text
      .matchAll(form)
      .take(MAX_ROWS + 1)
      .toArray(),
  ).reduce((a, b) => (b.length > a.length ? b : a));
  const excess = matches[MAX_ROWS];
  if (excess) {
    throw unreadable({ source, index: from + excess.index }, `this is more than ${MAX_ROWS} counts.`, "Leave out -I.");
  }
  return matches.map(({ groups = {}, index }) => {
    const { value = "", unit, rounded, pmu = "", event, scope, pmuScope } = groups;
    const excerpt = { source, index: from + index, text: value };
    if (rounded) throw unreadable(excerpt, `"${value} ${rounded}" is rounded.`, "Give the count as perf printed it.");
    const figure = EVENTS[event as keyof typeof EVENTS];
    const { time, part = "" } = ROW_NAME.exec(text.slice(Math.max(0, index - 60), index))?.groups ?? {};
    return {
      figure,
      event: event ?? "",
      scope: (scope ?? pmuScope ?? "").replace(/[^uk]/g, "").replace(/uk|ku/, ""),
      part: `${pmu} ${part} ${time}`,
      timeS: time === undefined ? null : Number(time),
      value: readValue(figure, unit, excerpt, decimalMark),
      index: excerpt.index,
    };
  });
}

function totalOf(rows: readonly Row[], figure: Figure): number | null {
  const counted = rows.filter((row) => row.figure === figure && row.value !== null);
  const same = counted.filter(({ event }) => event === counted[0]?.event);
  const whole = same.filter(({ scope }) => scope === "");
  // An event that is asked for in two groups is printed twice.
  const distinct = new Map((whole.length > 0 ? whole : same).map((row) => [`${row.part} ${row.scope}`, row.value]));
  return sumOf([...distinct.values()]);
}

export function secondOutput(source: string, index: number): Error {
  return unreadable({ source, index }, "another perf stat output starts here.", "Import each as a run of its own.");
}

export interface PerfOutput {
  report: PerfReport;
  index: number;
  userOnly: boolean;
}

function readOutput(source: string, start: number, end: number): PerfOutput[] {
  const text = source.slice(start, end);
  const [header] = text.matchAll(HEADER);
  const [elapsed] = text.matchAll(ELAPSED);
  // The header quotes the command, which may hold anything.
  const from = start + (header ? header.index + (HEADER_END.exec(text.slice(header.index))?.index ?? 0) : 0);
  const seconds = elapsed && { source, index: start + elapsed.index, text: elapsed.groups?.value ?? "" };
  const rows = readRows(source, from, seconds?.index ?? end, /([.,])\d+$/.exec(seconds?.text ?? "")?.[1]);
  const [first] = rows;
  const index = first?.index ?? seconds?.index;
  if (index === undefined) return [];
  const again = rows.find(
    (row) => row !== first && row.event === first?.event && row.part === first.part && row.scope === first.scope,
  );
  // The -x form has no header, so only an event that comes again shows where a second output starts.
  if (again && !header && !seconds) throw secondOutput(source, again.index);
  const report: PerfReport = {
    elapsedS: seconds ? readUngrouped(seconds) : (totalOf(rows, "elapsedS") ?? rows.at(-1)?.timeS ?? null),
    cpuS: totalOf(rows, "cpuS"),
    cycles: totalOf(rows, "cycles"),
    instructions: totalOf(rows, "instructions"),
    cacheMisses: totalOf(rows, "cacheMisses"),
    contextSwitches: totalOf(rows, "contextSwitches"),
    blockRequests: totalOf(rows, "blockRequests"),
    ofClient: CLIENTS.test(header?.groups?.program ?? ""),
  };
  return [{ report, index, userOnly: rows.length > 0 && rows.every(({ scope }) => scope === "u") }];
}

/** Each `perf stat` output in `source`. */
export function readPerf(source: string): PerfOutput[] {
  const cuts = [
    ...[...source.matchAll(HEADER)].map(({ index }) => index),
    ...[...source.matchAll(STARTED), ...source.matchAll(ELAPSED)].map((match) => match.index + match[0].length),
  ].sort((a, b) => a - b);
  const excess = cuts[3 * MAX_PASSES];
  if (excess !== undefined) throw secondOutput(source, excess);
  return [0, ...cuts].flatMap((start, at) => readOutput(source, start, cuts[at] ?? source.length));
}
