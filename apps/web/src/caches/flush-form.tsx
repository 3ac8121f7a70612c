"use client";
import type { QueryInfo } from "@cachedeck/api/queries/describe";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { DialogActions } from "#ui/dialog.tsx";
import { CallProblem, Problem } from "#ui/problem.tsx";
import { Loaded, Skeleton } from "#ui/states.tsx";
import { toast } from "#ui/toast.tsx";

export function FlushForm({ query: { id }, onDone }: { query: QueryInfo; onDone: () => void }): ReactNode {
  const trpc = useTRPC();
  const cache = useQuery(trpc.caches.get.queryOptions({ id }));
  const flush = useMutation(
    trpc.caches.flush.mutationOptions({
      meta: { inline: true },
      onSuccess(_result, { wholeNodes }) {
        toast({ title: wholeNodes ? "Every cache on those nodes was flushed" : "Cache flushed" });
        onDone();
      },
    }),
  );
  return (
    <Loaded query={cache} skeleton={<Skeleton className="h-28" />}>
      {({ flushScope, nodes }) => {
        const wholeNodes = flushScope === "node";
        const names = nodes.map(({ name }) => name).join(", ");
        return (
          <>
            {wholeNodes ? (
              <Problem
                tone="warn"
                problem={{
                  message: `This empties every cache on ${names}, other people's too.`,
                  fix: "The engine cannot flush one query. The database takes all the load until the caches refill. To drop only this query's old answers, lower its TTL instead.",
                }}
              />
            ) : (
              <p>This discards only this query's entries, on {names}. Its calls reach the database until it refills.</p>
            )}
            <CallProblem error={flush.error} />
            <DialogActions>
              <Button
                variant={wholeNodes ? "danger" : "primary"}
                busy={flush.isPending}
                onClick={() => flush.mutate({ id, wholeNodes })}
              >
                {wholeNodes ? "Flush every cache" : "Flush this cache"}
              </Button>
            </DialogActions>
          </>
        );
      }}
    </Loaded>
  );
}
