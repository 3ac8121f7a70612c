import { ProblemError } from "../../fleet/node.ts";
import { whole } from "../../words.ts";
import type { PerfReport, ToolReport } from "../run.ts";
import { sumOf } from "./numbers.ts";
import { readPerf, secondOutput } from "./perf.ts";
import { readSysbench } from "./sysbench.ts";

export const MAX_OUTPUT_LENGTH = 5_000_000;
/** Enough for the longest output in UTF-16. */
export const MAX_FILE_BYTES = 2 * MAX_OUTPUT_LENGTH;

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes start with ESC.
const COLOURS = /\u001b\[[\d;?]{0,20}[A-Za-z]/g;

function combined(reports: PerfReport[]): PerfReport {
  const sum = (name: Exclude<keyof PerfReport, "ofClient">): number | null => sumOf(reports.map((each) => each[name]));
  return {
    elapsedS: sum("elapsedS"),
    cpuS: sum("cpuS"),
    cycles: sum("cycles"),
    instructions: sum("instructions"),
    cacheMisses: sum("cacheMisses"),
    contextSwitches: sum("contextSwitches"),
    blockRequests: sum("blockRequests"),
    ofClient: reports.some(({ ofClient }) => ofClient),
  };
}

/** The figures in whatever sysbench and `perf stat` output `text` holds. None of the text itself is kept. */
export function findReport(text: string): ToolReport {
  if (text.length > MAX_OUTPUT_LENGTH) {
    throw new ProblemError({
      code: "unreadable-output",
      message: `The output is longer than ${whole(MAX_OUTPUT_LENGTH)} characters.`,
      fix: "Keep only the part that sysbench or perf printed.",
    });
  }
  const source = text.replace(COLOURS, "");
  const sysbench = readSysbench(source);
  const outputs = readPerf(source);
  const [, second] = outputs;
  // Several are one run only where perf wrapped each pass of a sweep.
  if (second && outputs.length !== sysbench?.report.passes.length) throw secondOutput(source, second.index);
  const warnings = [...(sysbench?.warnings ?? [])];
  if (outputs.some(({ userOnly }) => userOnly)) {
    warnings.push("perf counted user space only (:u), which leaves out the kernel's work and most context switches.");
  }
  const perf = outputs.length > 0 ? combined(outputs.map(({ report }) => report)) : null;
  return { sysbench: sysbench?.report ?? null, perf, warnings };
}

/** As `findReport`, for a text that is meant to hold one. */
export function readReport(text: string): ToolReport {
  const report = findReport(text);
  if (report.sysbench || report.perf) return report;
  throw new ProblemError({
    code: "unreadable-output",
    message: "This holds no results from sysbench or perf stat.",
    fix: "Give the output of a `sysbench ... run`, or of `perf stat`, which prints to standard error.",
  });
}
