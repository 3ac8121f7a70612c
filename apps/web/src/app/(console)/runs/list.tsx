"use client";
import type { RunSummary } from "@cachedeck/api/runs/outputs";
import type { RunFigure } from "@cachedeck/core/runs/figures";
import { formatLabels } from "@cachedeck/core/runs/run";
import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useCan } from "#shell/me.ts";
import { Time } from "#time/time.tsx";
import { trpcClient } from "#trpc/client.tsx";
import { Badge } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { confirm } from "#ui/confirm.tsx";
import { type Column, DataTable } from "#ui/data-table.tsx";
import { Checkbox } from "#ui/field.tsx";
import { Figure } from "#ui/figure.tsx";
import { EmptyLine } from "#ui/states.tsx";
import { formatOf } from "./figures.ts";

function figureColumn(name: RunFigure, title: string): Column<RunSummary> {
  return {
    title,
    numeric: true,
    cell: ({ figures, notes }) => <Figure value={figures[name]} format={formatOf(name)} note={notes[name]} />,
  };
}

const COLUMNS: Column<RunSummary>[] = [
  {
    title: "Labels",
    from: "lg",
    cell: ({ labels }) => (
      <span className="flex flex-wrap gap-1 py-1">
        {formatLabels(labels).map((label) => (
          <Badge key={label}>{label}</Badge>
        ))}
      </span>
    ),
  },
  { title: "Cluster", from: "md", className: "text-muted", cell: ({ cluster }) => cluster },
  figureColumn("elapsedS", "Elapsed"),
  figureColumn("qps", "Queries/s"),
  { ...figureColumn("p95Ms", "p95"), from: "sm" },
  {
    title: "When",
    from: "md",
    numeric: true,
    className: "text-muted",
    cell: ({ from, createdAt }) => <Time at={from ?? createdAt} />,
  },
];

interface RunListProps {
  runs: RunSummary[];
  chosen: number[];
  onChoose: (id: number, on: boolean) => void;
}

export function RunList({ runs, chosen, onChoose }: RunListProps): ReactNode {
  const canDelete = useCan("operator");
  const remove = ({ id, name }: RunSummary): void =>
    confirm({
      title: `Delete ${name}?`,
      description: "Its figures go for good.",
      action: "Delete run",
      run: () => trpcClient.runs.remove.mutate({ id }).then(() => onChoose(id, false)),
    });
  const choice = ({ id, name, exitStatus }: RunSummary): ReactNode => (
    <Checkbox
      label={
        <span className="font-medium wrap-anywhere">
          {name} {Boolean(exitStatus) && <Badge tone="warn">Failed</Badge>}
        </span>
      }
      className="min-w-28 py-1"
      checked={chosen.includes(id)}
      onChange={(on) => onChoose(id, on)}
    />
  );
  if (runs.length === 0) return <EmptyLine>No run has that in its name.</EmptyLine>;
  return (
    <DataTable
      label="Runs"
      rows={runs}
      rowKey={({ id }) => id}
      isChosen={({ id }) => chosen.includes(id)}
      columns={[{ title: "Name", cell: choice }, ...COLUMNS]}
      actions={
        canDelete &&
        ((run) => (
          <Button
            variant="ghost"
            size="sm"
            icon
            className="align-middle"
            aria-label={`Delete ${run.name}`}
            onClick={() => remove(run)}
          >
            <Trash2 />
          </Button>
        ))
      }
    />
  );
}
