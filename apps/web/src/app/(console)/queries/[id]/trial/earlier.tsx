import type { ReactNode } from "react";
import { Time } from "#time/time.tsx";
import { Badge } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { Figure } from "#ui/figure.tsx";
import { formatMs } from "#ui/format.ts";
import { Table, Td, Th } from "#ui/table.tsx";
import { formatTimes, type Trial } from "./report.tsx";

const PHASES = { first: "First run", warm: "Warm", cached: "Cached" } as const;
const UNFINISHED = { running: "Running", failed: "Failed", cancelled: "Cancelled" };

interface EarlierTrialsProps {
  trials: Trial[];
  shownId: number;
  onShow: (id: number) => void;
}

export function EarlierTrials({ trials, shownId, onShow }: EarlierTrialsProps): ReactNode {
  return (
    <Table label="All trials">
      <thead>
        <tr>
          <Th>Tried</Th>
          <Th className="max-sm:hidden">Values</Th>
          {Object.values(PHASES).map((title) => (
            <Th key={title} numeric>
              {title}
            </Th>
          ))}
          <Th numeric className="max-sm:hidden">
            Speed-up
          </Th>
          <Th className="w-0">
            <span className="sr-only">Details</span>
          </Th>
        </tr>
      </thead>
      <tbody>
        {trials.map(({ id, createdAt, state, values, result, speedUp }) => (
          <tr key={id} className={id === shownId ? "bg-accent/5" : undefined}>
            <Td className="whitespace-nowrap">
              <Time at={createdAt} />{" "}
              {state !== "done" && <Badge tone={state === "failed" ? "warn" : "neutral"}>{UNFINISHED[state]}</Badge>}
            </Td>
            <Td className="max-w-48 truncate font-mono text-xs text-muted max-sm:hidden">{values.join(" · ")}</Td>
            {(Object.keys(PHASES) as (keyof typeof PHASES)[]).map((phase) => (
              <Td key={phase} numeric>
                <Figure value={result?.[phase]?.p50Ms} format={formatMs} />
              </Td>
            ))}
            <Td numeric className="max-sm:hidden">
              <Figure value={speedUp.warm} format={formatTimes} />
            </Td>
            <Td>
              <Button variant="ghost" size="sm" disabled={id === shownId} onClick={() => onShow(id)}>
                Show
              </Button>
            </Td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
