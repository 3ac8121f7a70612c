"use client";
import type { QueryInfo } from "@cachedeck/api/queries/describe";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "#trpc/client.tsx";
import { DialogSubmit } from "#ui/dialog.tsx";
import { Form } from "#ui/form.tsx";
import { Problem } from "#ui/problem.tsx";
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
          <Form onSubmit={() => flush.mutate({ id, wholeNodes })}>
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
            <DialogSubmit call={flush} variant={wholeNodes ? "danger" : "primary"}>
              {wholeNodes ? "Flush every cache" : "Flush this cache"}
            </DialogSubmit>
          </Form>
        );
      }}
    </Loaded>
  );
}
