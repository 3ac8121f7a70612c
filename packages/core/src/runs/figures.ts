import { amount } from "../words.ts";
import { sumOf } from "./parse/numbers.ts";
import type { ClusterReading, HostReading, Pass, ToolReport } from "./run.ts";

export const RUN_FIGURES = {
  elapsedS: { title: "Elapsed", unit: "s" },
  threads: { title: "Threads", unit: "count" },
  qps: { title: "Queries per second", unit: "count" },
  tps: { title: "Transactions per second", unit: "count" },
  meanMs: { title: "Mean latency", unit: "ms" },
  p95Ms: { title: "p95 latency", unit: "ms" },
  hitRatio: { title: "Hit ratio", unit: "share" },
  cpuS: { title: "CPU time", unit: "s" },
  cpuMsPerQuery: { title: "Server CPU per query", unit: "ms" },
  pagesReadPerQuery: { title: "Disk pages per query", unit: "count" },
  cycles: { title: "Cycles", unit: "count" },
  instructions: { title: "Instructions", unit: "count" },
  ipc: { title: "Instructions per cycle", unit: "ratio" },
  cacheMisses: { title: "Cache misses", unit: "count" },
  contextSwitches: { title: "Context switches", unit: "count" },
  blockRequests: { title: "Block requests issued", unit: "count" },
  readBytes: { title: "Read from disk", unit: "bytes" },
  writtenBytes: { title: "Written to disk", unit: "bytes" },
} as const;
export type RunFigure = keyof typeof RUN_FIGURES;
export type RunUnit = (typeof RUN_FIGURES)[RunFigure]["unit"];
export const RUN_FIGURE_NAMES = Object.keys(RUN_FIGURES) as RunFigure[];
export type RunFigures = Record<RunFigure, number | null>;

interface Evidence {
  report: ToolReport;
  host: HostReading | null;
  observed: ClusterReading | null;
  periodS: number | null;
}

export function quotient(above: number | null | undefined, below: number | null | undefined): number | null {
  return typeof above === "number" && below ? above / below : null;
}

function weightedMean(passes: Pass[], name: "qps" | "tps" | "meanMs", weight: (pass: Pass) => number): number | null {
  if (passes.length === 1) return passes[0]?.[name] ?? null;
  const weighted = passes.map((pass) => (pass[name] === null ? null : pass[name] * weight(pass)));
  return quotient(sumOf(weighted), sumOf(passes.map(weight)));
}

/** Each figure comes from the best source that has it. `notes` says where that is not the obvious one. */
export function runFigures({ report: { sysbench, perf }, host, observed, periodS }: Evidence): {
  figures: RunFigures;
  notes: Partial<Record<RunFigure, string>>;
} {
  const passes = sysbench?.passes ?? [];
  const notes: Partial<Record<RunFigure, string>> = {};
  function ours(
    name: RunFigure,
    theirs: Exclude<keyof ClusterReading, "from" | "to" | "notes" | "intervals">,
  ): number | null {
    if (!observed) return null;
    notes[name] = `From the cluster's history, so of all its traffic. ${observed.notes[theirs] ?? ""}`.trim();
    return observed[theirs];
  }

  const server = host?.server;
  const counters = server ?? perf;
  const ofClient = !server && perf?.ofClient;
  if (ofClient) {
    for (const name of ["cpuS", "cycles", "instructions", "ipc", "cacheMisses", "contextSwitches"] as const) {
      notes[name] = "perf measured the client program, not the server.";
    }
  }
  if (passes.length > 1) {
    notes.qps = `The mean over ${passes.length} passes.`;
    notes.p95Ms = "Each pass has its own, and percentiles cannot be combined.";
  }
  const threads = new Set(passes.map((pass) => pass.threads));
  const queries = sumOf(passes.map((pass) => pass.queries));
  const serverCpuS = ofClient ? null : (counters?.cpuS ?? null);
  const figures: RunFigures = {
    elapsedS: sumOf(passes.map(({ durationS }) => durationS)) || (perf?.elapsedS ?? periodS),
    threads: threads.size === 1 ? (passes[0]?.threads ?? null) : null,
    qps: sysbench ? weightedMean(passes, "qps", ({ durationS }) => durationS) : ours("qps", "callsPerSecond"),
    tps: weightedMean(passes, "tps", ({ durationS }) => durationS),
    meanMs: sysbench
      ? weightedMean(passes, "meanMs", (pass) => (pass.tps ?? 0) * pass.durationS)
      : ours("meanMs", "meanMs"),
    p95Ms: sysbench ? (passes.length === 1 ? (passes[0]?.p95Ms ?? null) : null) : ours("p95Ms", "p95Ms"),
    hitRatio: ours("hitRatio", "hitRatio"),
    cpuS: counters?.cpuS ?? null,
    cpuMsPerQuery:
      quotient(serverCpuS === null ? null : serverCpuS * 1000, queries) ?? ours("cpuMsPerQuery", "cpuMsPerCall"),
    pagesReadPerQuery: ours("pagesReadPerQuery", "pagesReadPerCall"),
    cycles: counters?.cycles ?? null,
    instructions: counters?.instructions ?? null,
    ipc: quotient(counters?.instructions, counters?.cycles),
    cacheMisses: counters?.cacheMisses ?? null,
    contextSwitches: counters?.contextSwitches ?? null,
    blockRequests: counters?.blockRequests ?? null,
    readBytes: server?.readBytes ?? null,
    writtenBytes: server?.writtenBytes ?? null,
  };
  return { figures, notes };
}

export function ratiosTo(base: RunFigures, figures: RunFigures): RunFigures {
  return Object.fromEntries(RUN_FIGURE_NAMES.map((name) => [name, quotient(figures[name], base[name])])) as RunFigures;
}

/** "3.3×" for more, and "÷87" for much less, which reads better than "0.0115×". */
export function formatRatio(ratio: number): string {
  return ratio > 0 && ratio < 0.5 ? `÷${amount(1 / ratio)}` : `${amount(Number(ratio.toFixed(2)))}×`;
}
