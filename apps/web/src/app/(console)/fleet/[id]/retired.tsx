"use client";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { Dialog, DialogActions } from "#ui/dialog.tsx";
import { Section } from "#ui/page.tsx";
import { CallProblem } from "#ui/problem.tsx";
import { Sql } from "#ui/sql.tsx";
import type { NodeInfo } from "../health.tsx";

export function RetiredCaches({ node, writable }: { node: NodeInfo; writable: boolean }): ReactNode {
  const [dropping, setDropping] = useState<string | null>(null);
  const drop = useMutation(
    useTRPC().fleet.dropRetired.mutationOptions({ meta: { inline: true }, onSuccess: () => setDropping(null) }),
  );
  const retired = node.otherRules.filter(({ status, cacheId }) => status === "retired" && cacheId !== null);
  if (retired.length === 0) return null;
  return (
    <Section
      title="Retired caches"
      description="Removed caches stay here with a TTL of 0. They serve nothing and hold no memory."
    >
      <ul className="card divide-y">
        {retired.map(({ ref, text }) => (
          <li key={ref} className="flex h-9 items-center gap-4 px-4">
            <Sql className="min-w-0 flex-1" text={text ?? ref} />
            {writable && (
              <Button size="sm" aria-label={`Drop ${ref}`} onClick={() => setDropping(ref)}>
                Drop
              </Button>
            )}
          </li>
        ))}
      </ul>
      <Dialog
        title="Drop this cache for good?"
        description="An application that prepared the query while the cache existed gets an error on every execution until it prepares it again. Drop it only after those connections have been recycled."
        open={dropping !== null}
        onOpenChange={() => setDropping(null)}
      >
        <CallProblem error={drop.error} />
        <DialogActions>
          <Button
            variant="danger"
            busy={drop.isPending}
            onClick={() => drop.mutate({ id: node.id, ref: dropping ?? "", acceptBrokenStatements: true })}
          >
            Drop
          </Button>
        </DialogActions>
      </Dialog>
    </Section>
  );
}
