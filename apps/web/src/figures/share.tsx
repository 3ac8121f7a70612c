import type { Figures } from "@cachedeck/core/history/figures";
import type { ReactNode } from "react";
import { Bar } from "#ui/chart/bar-chart.tsx";
import { formatCores, formatPercent } from "#ui/format.ts";
import { FigureValue } from "./figures.tsx";

/** A query's share of its cluster's backend CPU. */
export function CpuShare({ row }: { row: Figures & { cpuShare: number | null } }): ReactNode {
  if (row.cpuShare === null) return <FigureValue of={row} name="cpuCores" />;
  return (
    <span title={formatCores(row.cpuCores)} className="flex items-center justify-end gap-1.5">
      {formatPercent(row.cpuShare)}
      <span className="w-6 shrink-0">
        <Bar share={row.cpuShare} color="database" />
      </span>
    </span>
  );
}
