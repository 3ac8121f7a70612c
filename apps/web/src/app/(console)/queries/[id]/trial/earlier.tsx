import type { ReactNode } from "react";
import { Time } from "#time/time.tsx";
import { Badge } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { Clipped, type Column, DataTable } from "#ui/data-table.tsx";
import { Figure } from "#ui/figure.tsx";
import { formatMs } from "#ui/format.ts";
import { formatTimes, type Trial } from "./report.tsx";

const UNFINISHED = { running: "Running", failed: "Failed", cancelled: "Cancelled" };

function phaseColumn(phase: "first" | "warm" | "cached", title: string): Column<Trial> {
  return { title, numeric: true, cell: ({ result }) => <Figure value={result?.[phase]?.p50Ms} format={formatMs} /> };
}

const COLUMNS: Column<Trial>[] = [
  {
    title: "Tried",
    className: "whitespace-nowrap",
    cell: ({ createdAt, state }) => (
      <>
        <Time at={createdAt} />{" "}
        {state !== "done" && <Badge tone={state === "failed" ? "warn" : "neutral"}>{UNFINISHED[state]}</Badge>}
      </>
    ),
  },
  {
    title: "Values",
    from: "sm",
    className: "max-w-48 font-mono text-xs text-muted",
    cell: ({ values }) => <Clipped text={values.join(" · ")} />,
  },
  phaseColumn("first", "First run"),
  phaseColumn("warm", "Warm"),
  phaseColumn("cached", "Cached"),
  {
    title: "Speed-up",
    from: "sm",
    numeric: true,
    cell: ({ speedUp }) => <Figure value={speedUp.warm} format={formatTimes} />,
  },
];

interface EarlierTrialsProps {
  trials: Trial[];
  shownId: number;
  onShow: (id: number) => void;
}

export function EarlierTrials({ trials, shownId, onShow }: EarlierTrialsProps): ReactNode {
  return (
    <DataTable
      label="All trials"
      rows={trials}
      rowKey={({ id }) => id}
      isChosen={({ id }) => id === shownId}
      columns={COLUMNS}
      actions={({ id }) => (
        <Button variant="ghost" size="sm" disabled={id === shownId} onClick={() => onShow(id)}>
          Show
        </Button>
      )}
    />
  );
}
