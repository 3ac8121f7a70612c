"use client";
import type { RunComparison } from "@cachedeck/api/runs/outputs";
import { toCsv } from "@cachedeck/core/history/csv";
import { formatRatio, RUN_FIGURE_NAMES, RUN_FIGURES, type RunFigure } from "@cachedeck/core/runs/figures";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { CsvButton } from "#figures/csv.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { Figure } from "#ui/figure.tsx";
import { Section } from "#ui/page.tsx";
import { Loaded } from "#ui/states.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { RunCharts } from "./charts.tsx";
import { Circumstances } from "./circumstances.tsx";
import { formatOf } from "./figures.ts";

type Runs = RunComparison["runs"];

/** The names stay in view while many runs scroll past them. */
const PINNED = "sticky left-0 z-10 bg-surface py-1";

function knownFigures(runs: Runs): RunFigure[] {
  return RUN_FIGURE_NAMES.filter((name) => runs.some(({ figures }) => figures[name] !== null));
}

function csvOf(runs: Runs): { filename: string; text: string } {
  const rows = runs.map(({ name, figures }) => [name, ...RUN_FIGURE_NAMES.map((figure) => figures[figure])]);
  return { filename: "runs.csv", text: toCsv(["name", ...RUN_FIGURE_NAMES], rows) };
}

function FigureTable({ runs, onRebase }: { runs: Runs; onRebase: (id: number) => void }): ReactNode {
  return (
    <Table label="Figures">
      <thead>
        <tr>
          <Th className={PINNED}>Figure</Th>
          {runs.map(({ id, name }, at) => (
            <Th key={id} numeric className={at > 0 ? "pr-17" : undefined}>
              {at === 0 ? (
                <span className="font-medium text-ink">{name}</span>
              ) : (
                <button
                  type="button"
                  title="Make this the base"
                  className="h-6 rounded-xs font-medium text-ink hover:underline"
                  onClick={() => onRebase(id)}
                >
                  {name}
                </button>
              )}
            </Th>
          ))}
        </tr>
      </thead>
      <tbody>
        {knownFigures(runs).map((name) => (
          <tr key={name}>
            <Td className={`${PINNED} text-muted sm:whitespace-nowrap`}>{RUN_FIGURES[name].title}</Td>
            {runs.map(({ id, figures, notes, ratios }, at) => (
              <Td key={id} numeric className={at > 0 ? "pr-2" : undefined}>
                <Figure value={figures[name]} format={formatOf(name)} note={notes[name]} />
                {at > 0 && (
                  <span className="inline-block w-15 pl-2.5 text-left text-xs text-faint">
                    {ratios[name] !== null && formatRatio(ratios[name])}
                  </span>
                )}
              </Td>
            ))}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

export function Comparison({ ids, onChange }: { ids: number[]; onChange: (ids: number[]) => void }): ReactNode {
  const input = { runs: [...new Set(ids)].map((id) => `#${id}`) };
  const comparison = useQuery(useTRPC().runs.compare.queryOptions(input, { placeholderData: keepPreviousData }));
  const [base, second] = comparison.data?.runs ?? [];
  return (
    <Section
      id="comparison"
      title="Side by side"
      description={base && second && `Ratios are to ${base.name}.`}
      actions={
        <>
          {comparison.data && <CsvButton what="these runs" read={() => csvOf(comparison.data.runs)} />}
          <Button onClick={() => onChange([])}>Clear</Button>
        </>
      }
    >
      <Loaded query={comparison}>
        {({ runs }) => (
          <>
            <FigureTable runs={runs} onRebase={(id) => onChange([id, ...ids.filter((each) => each !== id)])} />
            <RunCharts runs={runs} />
            <Circumstances runs={runs} />
          </>
        )}
      </Loaded>
    </Section>
  );
}
