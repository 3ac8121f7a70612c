import type { Column } from "./columns.ts";
import { type FigureName, figureOf, type Measured } from "./figures.ts";

export const QUERY_SORTS = [
  "cpu",
  "backendTime",
  "calls",
  "hits",
  "hitRatio",
  "meanMs",
  "p95Ms",
  "backendP95Ms",
  "cpuMsPerCall",
  "cpuMsPerExecution",
  "cpuSavedCores",
] as const;
export type QuerySort = (typeof QUERY_SORTS)[number];

/** A list can also go by the advisor's forecasts, which are of the present whatever the range. */
export const LIST_SORTS = [...QUERY_SORTS, "opportunity"] as const;
export type ListSort = (typeof LIST_SORTS)[number];

interface Ranking {
  /** What it needs beside the calls. `null` where only the histograms will do. */
  columns: Column[] | null;
  usesLastCost: boolean;
  valueOf(measured: Measured): number | null;
}

function byFigure(name: FigureName, columns: Column[] | null, usesLastCost = false): Ranking {
  return { columns, usesLastCost, valueOf: (measured) => figureOf(name, measured) };
}

const COST: Column[] = ["cpuUs", "cpuExecutions"];

export const RANKINGS: Record<QuerySort, Ranking> = {
  cpu: { columns: ["cpuUs"], usesLastCost: false, valueOf: ({ counts }) => counts.cpuUs },
  backendTime: { columns: ["backendTimeUs"], usesLastCost: false, valueOf: ({ counts }) => counts.backendTimeUs },
  calls: byFigure("calls", []),
  hits: byFigure("hits", ["hits"]),
  hitRatio: byFigure("hitRatio", ["hits"]),
  meanMs: byFigure("meanMs", ["callTimeUs", "backendTimeUs"]),
  p95Ms: byFigure("p95Ms", null),
  backendP95Ms: byFigure("backendP95Ms", null),
  cpuMsPerCall: byFigure("cpuMsPerCall", ["hits", "refreshes", ...COST], true),
  cpuMsPerExecution: byFigure("cpuMsPerExecution", COST),
  cpuSavedCores: byFigure("cpuSavedCores", ["hits", "refreshes", ...COST], true),
};

export interface Ranked {
  queryId: number;
  value: number | null;
  calls: number;
}

/** Unknown values come last in either order. Ties go to the busier query, then the older. */
export function sortRanked(ranked: Ranked[], order: "asc" | "desc"): Ranked[] {
  const sign = order === "asc" ? 1 : -1;
  return ranked.sort((a, b) => {
    if (a.value === b.value) return b.calls - a.calls || a.queryId - b.queryId;
    if (a.value === null || b.value === null) return a.value === null ? 1 : -1;
    return sign * (a.value - b.value);
  });
}
