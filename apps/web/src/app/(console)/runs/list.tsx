"use client";
import type { RunSummary } from "@cachedeck/api/runs/outputs";
import { formatLabels } from "@cachedeck/core/runs/run";
import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCan } from "#shell/me.ts";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Badge } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { Confirm } from "#ui/confirm.tsx";
import { Checkbox } from "#ui/field.tsx";
import { Figure } from "#ui/figure.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { formatOf } from "./figures.ts";

const COLUMNS = [
  { name: "elapsedS", title: "Elapsed", className: "" },
  { name: "qps", title: "Queries/s", className: "" },
  { name: "p95Ms", title: "p95", className: "max-sm:hidden" },
] as const;

interface RunListProps {
  runs: RunSummary[];
  chosen: number[];
  onChoose: (id: number, on: boolean) => void;
}

export function RunList({ runs, chosen, onChoose }: RunListProps): ReactNode {
  const canDelete = useCan("operator");
  const [doomed, setDoomed] = useState<RunSummary | null>(null);
  const remove = useMutation(useTRPC().runs.remove.mutationOptions({ onMutate: ({ id }) => onChoose(id, false) }));
  if (runs.length === 0) return <p className="card px-4 py-6 text-center text-muted">No run has that in its name.</p>;
  return (
    // The list keeps its height, so the comparison under it stays in view.
    <div className="*:max-h-77 *:overflow-y-auto">
      <Table label="Runs">
        <thead>
          <tr>
            <Th>Name</Th>
            <Th className="max-lg:hidden">Labels</Th>
            <Th className="max-md:hidden">Cluster</Th>
            {COLUMNS.map(({ name, title, className }) => (
              <Th key={name} numeric className={className}>
                {title}
              </Th>
            ))}
            <Th numeric className="max-md:hidden">
              When
            </Th>
            {canDelete && (
              <Th className="w-0">
                <span className="sr-only">Actions</span>
              </Th>
            )}
          </tr>
        </thead>
        <tbody>
          {runs.map((run) => (
            <tr key={run.id} className={chosen.includes(run.id) ? "bg-accent/5" : undefined}>
              <Td>
                <Checkbox
                  label={
                    <span className="font-medium wrap-anywhere">
                      {run.name} {Boolean(run.exitStatus) && <Badge tone="warn">Failed</Badge>}
                    </span>
                  }
                  className="min-w-28 py-1"
                  checked={chosen.includes(run.id)}
                  onChange={(on) => onChoose(run.id, on)}
                />
              </Td>
              <Td className="max-lg:hidden">
                <span className="flex flex-wrap gap-1 py-1">
                  {formatLabels(run.labels).map((label) => (
                    <Badge key={label}>{label}</Badge>
                  ))}
                </span>
              </Td>
              <Td className="text-muted max-md:hidden">{run.cluster}</Td>
              {COLUMNS.map(({ name, className }) => (
                <Td key={name} numeric className={className}>
                  <Figure value={run.figures[name]} format={formatOf(name)} note={run.notes[name]} />
                </Td>
              ))}
              <Td numeric className="text-muted max-md:hidden">
                <Time at={run.from ?? run.createdAt} />
              </Td>
              {canDelete && (
                <Td>
                  <Button
                    variant="ghost"
                    size="sm"
                    icon
                    className="align-middle"
                    aria-label={`Delete ${run.name}`}
                    onClick={() => setDoomed(run)}
                  >
                    <Trash2 />
                  </Button>
                </Td>
              )}
            </tr>
          ))}
        </tbody>
      </Table>
      {doomed && (
        <Confirm
          title={`Delete ${doomed.name}?`}
          action="Delete run"
          onConfirm={() => remove.mutate({ id: doomed.id })}
          onClose={() => setDoomed(null)}
        >
          Its figures go for good.
        </Confirm>
      )}
    </div>
  );
}
