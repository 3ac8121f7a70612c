"use client";
import type { ReasonCode } from "@cachedeck/core/safety/verdict";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useCacheControls } from "#caches/controls.ts";
import { useCan } from "#shell/me.ts";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { Section } from "#ui/page.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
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
      <Table label="Accepted risks">
        <thead>
          <tr>
            <Th>Account</Th>
            <Th className="w-full">Reason</Th>
            <Th>
              <span className="sr-only">Actions</span>
            </Th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ account, code, others }) => (
            <tr key={`${account} ${code}`}>
              <Td className="max-w-48 truncate">{account}</Td>
              <Td className="font-mono text-xs">{code}</Td>
              <Td numeric>
                {isAdmin && (
                  <Button size="sm" disabled={isPending} onClick={() => mutate({ name, account, accepted: others })}>
                    Take back
                  </Button>
                )}
              </Td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Section>
  );
}
