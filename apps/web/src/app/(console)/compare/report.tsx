"use client";
import type { Comparison, Totals } from "@cachedeck/api/history/outputs";
import { comparisonCsv } from "@cachedeck/api/history/sheets";
import type { FigureName } from "@cachedeck/core/history/figures";
import { type ReactNode, useState } from "react";
import { figureColumn, QUERY_COLUMN } from "#figures/columns.tsx";
import { CsvButton } from "#figures/csv.tsx";
import { Change, FIGURES, FigureValue } from "#figures/figures.tsx";
import { QueryLink } from "#figures/query-link.tsx";
import { endsOf } from "#figures/series.ts";
import { formatPeriod } from "#time/format.ts";
import { useTimeZone } from "#time/zone.tsx";
import { DataTable } from "#ui/data-table.tsx";
import { formatCount, formatPercent } from "#ui/format.ts";
import { Section } from "#ui/page.tsx";
import { Problem } from "#ui/problem.tsx";
import { Segmented } from "#ui/segmented.tsx";
import { EmptyLine } from "#ui/states.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { Distribution } from "./distribution.tsx";

const SUMMARY: FigureName[] = [
  "callsPerSecond",
  "hitRatio",
  "p95Ms",
  "backendP95Ms",
  "cpuMsPerCall",
  "cpuCores",
  "cpuSavedCores",
];
/** A period polled for less than this share of its length says so. */
const WELL_COVERED = 0.9;

function PeriodHeading({ label, totals }: { label: string; totals: Totals }): ReactNode {
  const { timeZone } = useTimeZone();
  const { fromMs, toMs } = endsOf(totals);
  const polled = totals.polledMs / (toMs - fromMs);
  return (
    <Th numeric className="py-2 align-top max-sm:pl-0 max-sm:whitespace-normal">
      <span className="block text-sm font-medium text-ink">{label}</span>
      {formatPeriod(fromMs, toMs, timeZone)}
      {polled < WELL_COVERED && <span className="block">{formatPercent(polled)} recorded</span>}
    </Th>
  );
}

function Summary({ comparison: { before, after } }: { comparison: Comparison }): ReactNode {
  return (
    <Table label="Before and after" className="max-sm:text-xs">
      <thead>
        <tr>
          <Th>
            <span className="sr-only">Figure</span>
          </Th>
          <PeriodHeading label="Before" totals={before} />
          <PeriodHeading label="After" totals={after} />
          <Th numeric className="py-2 align-top text-sm font-medium text-ink max-sm:pl-0">
            Change
          </Th>
        </tr>
      </thead>
      <tbody>
        {SUMMARY.map((name) => (
          <tr key={name}>
            <th scope="row" className="text-muted max-sm:pr-0 sm:whitespace-nowrap">
              {FIGURES[name].label}
            </th>
            <Td numeric className="max-sm:pl-0">
              <FigureValue of={before} name={name} />
            </Td>
            <Td numeric className="max-sm:pl-0">
              <FigureValue of={after} name={name} />
            </Td>
            <Td numeric className="max-sm:pl-0">
              <Change name={name} before={before} after={after} />
            </Td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

type Mover = Comparison["added"][number];
type Ranking = keyof Comparison["movers"];

const RANKED_BY: Record<Ranking, FigureName> = {
  cpu: "cpuCores",
  calls: "callsPerSecond",
  hitRatio: "hitRatio",
  p95: "p95Ms",
};
const RANKINGS = Object.entries(RANKED_BY).map(([value, name]) => ({
  value: value as Ranking,
  label: FIGURES[name].label,
}));

function Movers({ movers }: { movers: Comparison["movers"] }): ReactNode {
  const [ranking, setRanking] = useState<Ranking>(movers.cpu.length > 0 ? "cpu" : "calls");
  const name = RANKED_BY[ranking];
  return (
    <Section
      title="Biggest movers"
      actions={<Segmented label="Rank by" options={RANKINGS} value={ranking} onChange={setRanking} />}
    >
      {movers[ranking].length === 0 ? (
        <EmptyLine>No query that was measured in both periods moved in this figure.</EmptyLine>
      ) : (
        <DataTable
          label="Biggest movers"
          rows={movers[ranking]}
          rowKey={({ queryId }) => queryId}
          columns={[
            QUERY_COLUMN,
            figureColumn(name, ({ before }: Mover) => before, {
              title: "Before",
              from: "sm",
              className: "min-w-28 text-muted",
            }),
            figureColumn(name, ({ after }: Mover) => after, { title: "After", from: "sm", className: "min-w-28" }),
            {
              title: "Change",
              numeric: true,
              className: "sm:min-w-28",
              cell: ({ before, after }) => <Change name={name} before={before} after={after} />,
            },
          ]}
        />
      )}
    </Section>
  );
}

interface OneSidedProps {
  title: string;
  changes: Mover[];
  count: number;
  side: "before" | "after";
}

function OneSided({ title, changes, count, side }: OneSidedProps): ReactNode {
  const counted = (
    <span className="text-muted">
      {count > changes.length ? `The busiest ${changes.length} of ${formatCount(count)}` : null}
    </span>
  );
  return (
    <Section title={title} actions={counted}>
      {count === 0 ? (
        <EmptyLine>No query ran only in the {side === "after" ? "later" : "earlier"} period.</EmptyLine>
      ) : (
        <DataTable
          label={title}
          rows={changes}
          rowKey={({ queryId }) => queryId}
          columns={[QUERY_COLUMN, figureColumn("callsPerSecond", (change: Mover) => change[side])]}
        />
      )}
    </Section>
  );
}

export function ComparisonCsvButton({ comparison }: { comparison: Comparison }): ReactNode {
  return <CsvButton what="the comparison" read={() => comparisonCsv(comparison)} />;
}

/** A comparison from the whole down to its queries. */
export function Report({ comparison, charts }: { comparison: Comparison; charts: ReactNode }): ReactNode {
  const { query, before, after, movers, added, addedCount, gone, goneCount } = comparison;
  const unrecorded = before.polledMs === 0 ? "earlier" : after.polledMs === 0 ? "later" : null;
  const ranked = !query && !unrecorded;
  return (
    <>
      <div className="flex flex-col gap-3">
        {unrecorded && (
          <Problem
            tone="neutral"
            problem={{
              message: `Nothing was recorded in the ${unrecorded} period.`,
              fix: "History starts when a cluster is connected. Choose shorter or other periods.",
            }}
          />
        )}
        {query && (
          <div className="rounded-lg border bg-subtle px-4 py-1.5">
            <QueryLink query={query} />
          </div>
        )}
        <div className="grid gap-3 xl:grid-cols-2">
          <Summary comparison={comparison} />
          <Distribution comparison={comparison} />
        </div>
      </div>
      {ranked && <Movers movers={movers} />}
      {ranked && (
        <div className="grid gap-x-3 gap-y-6 md:grid-cols-2">
          <OneSided title="New queries" changes={added} count={addedCount} side="after" />
          <OneSided title="Gone queries" changes={gone} count={goneCount} side="before" />
        </div>
      )}
      {charts}
    </>
  );
}
