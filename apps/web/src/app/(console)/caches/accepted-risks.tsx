"use client";
import type { ReasonCode } from "@cachedeck/core/safety/verdict";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useCacheControls } from "#caches/controls.ts";
import { useCan } from "#shell/me.ts";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { DataTable } from "#ui/data-table.tsx";
import { Section } from "#ui/page.tsx";
import { toast } from "#ui/toast.tsx";

export function AcceptedRisks(): ReactNode {
  const trpc = useTRPC();
  const { name } = useCacheControls().cluster;
  const isAdmin = useCan("admin");
  const { data: accounts = [] } = useQuery(trpc.fleet.accounts.queryOptions({ name }));
  const { mutate, isPending } = useMutation(
    trpc.fleet.acceptForAccount.mutationOptions({
      onSuccess: (account) => toast({ title: `That risk is no longer accepted for ${account.name}` }),
    }),
  );
  const rows = accounts.flatMap(({ name: account, accepted }) =>
    accepted.map((code) => ({ account, code, others: accepted.filter((each) => each !== code) as ReasonCode[] })),
  );
  if (rows.length === 0) return null;
  return (
    <Section
      title="Accepted risks"
      description="An admin accepted these for every query of an account. Taking one back withdraws the caches that rely on it."
    >
      <DataTable
        label="Accepted risks"
        rows={rows}
        rowKey={({ account, code }) => `${account} ${code}`}
        columns={[
          { title: "Account", className: "max-w-48 truncate", cell: ({ account }) => account },
          { title: "Reason", className: "w-full font-mono text-xs", cell: ({ code }) => code },
        ]}
        actions={
          isAdmin &&
          (({ account, others }) => (
            <Button size="sm" disabled={isPending} onClick={() => mutate({ name, account, accepted: others })}>
              Take back
            </Button>
          ))
        }
      />
    </Section>
  );
}
