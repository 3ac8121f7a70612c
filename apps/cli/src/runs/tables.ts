import type { RunComparison, RunSummary } from "@cachedeck/api/runs/outputs";
import { concurrencyCurves } from "@cachedeck/core/runs/curves";
import { formatRatio, RUN_FIGURE_NAMES, RUN_FIGURES, type RunFigure, type RunUnit } from "@cachedeck/core/runs/figures";
import { formatLabels } from "@cachedeck/core/runs/run";
import { type Column, formatTable } from "../client/table.ts";

type Runs = RunComparison["runs"];

const amount = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});

const FORMATS: Record<RunUnit, (value: number) => string> = {
  s: (value) => `${value >= 0.1 ? value.toFixed(2) : amount.format(value)} s`,
  ms: (value) => `${amount.format(value)} ms`,
  count: amount.format,
  ratio: (value) => value.toFixed(2),
  share: (value) => `${(value * 100).toFixed(1)}%`,
  bytes: (value) => `${amount.format(value / 1e6)} MB`,
};

function formatFigure(name: RunFigure, value: number | null): string | null {
  return value === null ? null : FORMATS[RUN_FIGURES[name].unit](value);
}

export function formatRuns(runs: RunSummary[]): string {
  const figure = (title: string, name: RunFigure): Column<RunSummary> => ({
    title,
    cell: ({ figures }) => formatFigure(name, figures[name]),
    align: "right",
  });
  return formatTable<RunSummary>(
    [
      { title: "ID", cell: ({ id }) => String(id), align: "right" },
      { title: "NAME", cell: ({ name }) => name },
      { title: "CLUSTER", cell: ({ cluster }) => cluster },
      { title: "WHEN (UTC)", cell: ({ from, createdAt }) => (from ?? createdAt).slice(0, 16).replace("T", " ") },
      figure("ELAPSED", "elapsedS"),
      figure("QUERIES/S", "qps"),
      figure("P95", "p95Ms"),
      { title: "LABELS", cell: ({ labels }) => formatLabels(labels).join(" ") },
    ],
    runs,
  );
}

/** The terminal's width cuts the last column, so an empty one keeps every figure whole. */
const END = { title: "", cell: (): string => "" };

function formatFigures(runs: Runs): string {
  const columns = runs.flatMap(({ name, figures, ratios }, at): Column<RunFigure>[] => [
    { title: name, cell: (figure) => formatFigure(figure, figures[figure]), align: "right" },
    ...(at === 0
      ? []
      : [{ title: "", cell: (figure: RunFigure) => (ratios[figure] === null ? "" : formatRatio(ratios[figure])) }]),
  ]);
  const known = RUN_FIGURE_NAMES.filter((name) => runs.some(({ figures }) => figures[name] !== null));
  return formatTable(
    [{ title: "", cell: (name: RunFigure): string => RUN_FIGURES[name].title }, ...columns, END],
    known,
  );
}

function formatCurves(runs: Runs): string {
  const curves = concurrencyCurves(runs);
  const counts = [...new Set(curves.flatMap(({ points }) => points.map(({ threads }) => threads)))].sort(
    (a, b) => a - b,
  );
  const columns = curves.flatMap(({ name, points }) =>
    (["qps", "p95Ms"] as const).map(
      (figure): Column<number> => ({
        title: figure === "qps" ? `${name}: queries/s` : "p95",
        cell: (count) => formatFigure(figure, points.find(({ threads }) => threads === count)?.[figure] ?? null),
        align: "right",
      }),
    ),
  );
  return counts.length > 0
    ? formatTable([{ title: "Threads", cell: String, align: "right" }, ...columns, END], counts)
    : "";
}

function formatNotes(runs: Runs): string {
  const said = runs.flatMap(({ name, notes, warnings, figures }) => {
    const noted = Map.groupBy(
      RUN_FIGURE_NAMES.filter((figure) => notes[figure] && figures[figure] !== null),
      (figure) => notes[figure],
    );
    const lines = [...noted].map(
      ([note, names]) => `${names.map((each) => RUN_FIGURES[each].title).join(", ")}: ${note}`,
    );
    return [...warnings, ...lines].map((line) => ({ name, line }));
  });
  return [...Map.groupBy(said, ({ line }) => line)]
    .map(([line, group]) =>
      group.length === runs.length ? line : `(${group.map(({ name }) => name).join(", ")}) ${line}`,
    )
    .join("\n");
}

export function formatComparison(runs: Runs): string {
  return [formatFigures(runs), formatCurves(runs), formatNotes(runs)].filter(Boolean).join("\n\n");
}
