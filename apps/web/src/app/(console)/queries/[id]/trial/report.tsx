"use client";
import type { Phase, TrialResult } from "@cachedeck/core/trials/result";
import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useCan } from "#shell/me.ts";
import { Time } from "#time/time.tsx";
import { trpcClient } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Badge, type Tone } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { BarChart } from "#ui/chart/bar-chart.tsx";
import { confirm } from "#ui/confirm.tsx";
import { DataTable } from "#ui/data-table.tsx";
import { Figure } from "#ui/figure.tsx";
import { DASH, type Format, formatCount, formatMs, formatNumber, plural } from "#ui/format.ts";
import { Problem } from "#ui/problem.tsx";
import { SqlBlock } from "#ui/sql-block.tsx";
import { Table, Td, Th } from "#ui/table.tsx";

export type Trial = Outputs["trials"]["get"];

export const formatTimes: Format = (times) => (typeof times === "number" ? `${formatNumber(times)}×` : DASH);

const ROWS: { name: keyof Phase; title: string; format: Format }[] = [
  { name: "runs", title: "Runs", format: formatCount },
  { name: "p50Ms", title: "Elapsed, p50", format: formatMs },
  { name: "p95Ms", title: "Elapsed, p95", format: formatMs },
  { name: "cpuMs", title: "Server CPU", format: formatMs },
  { name: "rowsExamined", title: "Rows examined", format: formatNumber },
  { name: "pagesRead", title: "Pages from disk", format: formatNumber },
];

const MATCHES: Record<NonNullable<TrialResult["match"]>, { tone: Tone; text: string }> = {
  same: { tone: "good", text: "Cached result matches" },
  reordered: { tone: "neutral", text: "Same rows, other order" },
  different: { tone: "warn", text: "Cached result differs" },
};

function Measurements({ result, speedUp }: { result: TrialResult; speedUp: Trial["speedUp"] }): ReactNode {
  const phases = [
    { label: result.cold ? "Cold" : "First run", phase: result.first, faster: speedUp.first, color: "database" },
    { label: "Warm", phase: result.warm, faster: speedUp.warm, color: "database" },
    { label: "Cached", phase: result.cached, faster: null, color: "cache" },
  ] as const;
  const charted = ["p50Ms", "cpuMs", result.first?.pagesRead ? "pagesRead" : "rowsExamined"];
  const charts = ROWS.filter(({ name }) => charted.includes(name) && phases.some(({ phase }) => phase?.[name]));
  return (
    <div className="grid gap-3 md:grid-cols-2">
      <Table label="Trial result" className="h-full">
        <thead>
          <tr>
            <Th>For each run</Th>
            {phases.map(({ label }) => (
              <Th key={label} numeric>
                {label}
              </Th>
            ))}
          </tr>
        </thead>
        <tbody>
          {ROWS.map(({ name, title, format }) => (
            <tr key={name}>
              <Td className="whitespace-nowrap text-muted">{title}</Td>
              {phases.map(({ label, phase }) => (
                <Td key={label} numeric>
                  <Figure value={phase?.[name]} format={format} />
                </Td>
              ))}
            </tr>
          ))}
          <tr className="font-medium">
            <Td className="whitespace-nowrap">Cache is faster by</Td>
            {phases.map(({ label, faster, color }) => (
              <Td key={label} numeric>
                {color === "database" && <Figure value={faster} format={formatTimes} />}
              </Td>
            ))}
          </tr>
        </tbody>
      </Table>
      <div className="card grid content-between gap-y-2 px-4 py-3">
        {charts.map(({ name, title, format }) => (
          <BarChart
            key={name}
            title={title}
            format={format}
            bars={phases.map(({ label, phase, color }) => ({ label, color, value: phase?.[name] ?? null }))}
          />
        ))}
      </div>
    </div>
  );
}

function Plan({ plan: { columns, rows } }: { plan: NonNullable<TrialResult["plan"]> }): ReactNode {
  // MySQL 9 can be set to answer with one tree or JSON document.
  if (columns.length === 1) return <SqlBlock label="Plan" text={rows.flat().join("\n")} />;

  return (
    <DataTable
      label="Plan"
      tabIndex={0}
      className="font-mono text-xs whitespace-nowrap"
      rows={rows}
      rowKey={(row) => row.join()}
      columns={columns.map(
        (title, at) => rows.some((row) => row[at] !== null) && { title, cell: (row: (typeof rows)[number]) => row[at] },
      )}
    />
  );
}

function remarksOn({ cold, first, match, notes }: TrialResult): string[] {
  return [
    ...(cold === false ? ["The first run read nothing from disk, so it was not cold."] : []),
    ...(cold === null && first ? ["It cannot be told whether the first run was cold."] : []),
    ...(match === "different"
      ? ["The data may have changed since it was cached, or the query has no fixed answer."]
      : []),
    ...notes,
  ];
}

export function TrialReport({ trial }: { trial: Trial }): ReactNode {
  const { id, result, problem, state } = trial;
  const remove = (): void =>
    confirm({
      title: "Delete this trial?",
      description: "Its sample values and figures go for good.",
      action: "Delete trial",
      run: () => trpcClient.trials.remove.mutate({ id }),
    });
  const canDelete = useCan("operator");
  const match = result?.match && MATCHES[result.match];
  const about = [
    result?.cached ? `${result.backend} and ${result.proxy}` : result?.backend,
    typeof result?.rows === "number" && plural(result.rows, "row"),
    trial.createdBy,
  ];
  return (
    <div className="flex flex-col gap-3">
      <div className="flex flex-wrap items-center gap-2 text-muted">
        {state === "cancelled" && <Badge>Cancelled</Badge>}
        {match && <Badge tone={match.tone}>{match.text}</Badge>}
        <span className="min-w-0 max-sm:order-last max-sm:basis-full">
          <Time at={trial.createdAt} /> · {about.filter(Boolean).join(" · ")}
        </span>
        {canDelete && (
          <Button variant="ghost" size="sm" icon className="ml-auto" aria-label="Delete this trial" onClick={remove}>
            <Trash2 />
          </Button>
        )}
      </div>
      {problem && <Problem problem={problem} />}
      {result?.first && (
        <>
          <Measurements result={result} speedUp={trial.speedUp} />
          <ul className="text-xs text-muted empty:hidden">
            {remarksOn(result).map((remark) => (
              <li key={remark}>{remark}</li>
            ))}
          </ul>
        </>
      )}
      {result?.plan && (
        <>
          <h3 className="-mb-1 font-medium">Plan</h3>
          <Plan plan={result.plan} />
        </>
      )}
      <details>
        <summary className="mb-2 w-fit cursor-pointer text-muted hover:text-ink">Statement as run</summary>
        <SqlBlock text={trial.statement} />
      </details>
    </div>
  );
}
