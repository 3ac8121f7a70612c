"use client";
import type { ReasonCode } from "@cachedeck/core/safety/verdict";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useCan } from "#shell/me.ts";
import { useTRPC } from "#trpc/client.tsx";
import { Badge } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { Dialog, DialogActions } from "#ui/dialog.tsx";
import { Checkbox } from "#ui/field.tsx";
import { Section } from "#ui/page.tsx";
import { Table, Td, Th } from "#ui/table.tsx";

/** The cautions that come from what an account does, not from one query's text. */
const ACCOUNT_CAUTIONS: [ReasonCode, string][] = [
  [
    "maybe-in-transaction",
    "It uses transactions and writes tables that it reads. A cached read inside one would be wrong.",
  ],
  ["session-settings", "It sets its time zone, which is not part of the cache key."],
  ["not-observed", "Too few of its statements have been seen to judge it."],
];

export function Accounts({ cluster }: { cluster: string }): ReactNode {
  const { data: accounts = [] } = useQuery(useTRPC().fleet.accounts.queryOptions({ name: cluster }));
  const isAdmin = useCan("admin");
  if (accounts.length === 0) return null;
  return (
    <Section
      title="Application accounts"
      description="An admin can accept a caution once for all of an account's queries."
    >
      <Table label="Application accounts">
        <thead>
          <tr>
            <Th>Account</Th>
            <Th className="w-full">Accepted cautions</Th>
            <Th>
              <span className="sr-only">Actions</span>
            </Th>
          </tr>
        </thead>
        <tbody>
          {accounts.map(({ name, accepted }) => (
            <tr key={name}>
              <th scope="row" className="max-w-56 min-w-40 truncate font-mono text-xs">
                {name}
              </th>
              <Td className="space-x-1 text-faint">
                {accepted.length > 0 ? accepted.map((code) => <Badge key={code}>{code}</Badge>) : "None"}
              </Td>
              <Td>{isAdmin && <AcceptDialog cluster={cluster} account={name} accepted={accepted} />}</Td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Section>
  );
}

function AcceptDialog({
  cluster,
  account,
  accepted,
}: {
  cluster: string;
  account: string;
  accepted: ReasonCode[];
}): ReactNode {
  const [chosen, setChosen] = useState<ReasonCode[] | null>(null);
  const save = useMutation(useTRPC().fleet.acceptForAccount.mutationOptions({ onSuccess: () => setChosen(null) }));
  return (
    <Dialog
      title={`Cautions accepted for ${account}`}
      description="Taking one back withdraws the caches that relied on it."
      open={chosen !== null}
      onOpenChange={(open) => setChosen(open ? accepted : null)}
      trigger={
        <Button size="sm" variant="ghost" aria-label={`Edit ${account}`}>
          Edit
        </Button>
      }
    >
      {ACCOUNT_CAUTIONS.map(([code, hint]) => (
        <Checkbox
          key={code}
          label={
            <>
              Accept <code className="text-xs font-medium">{code}</code>
            </>
          }
          hint={hint}
          checked={chosen?.includes(code) ?? false}
          onChange={(checked) =>
            setChosen([...(chosen ?? []).filter((other) => other !== code), ...(checked ? [code] : [])])
          }
        />
      ))}
      <DialogActions>
        <Button
          variant="primary"
          busy={save.isPending}
          onClick={() => save.mutate({ name: cluster, account, accepted: chosen ?? [] })}
        >
          Save
        </Button>
      </DialogActions>
    </Dialog>
  );
}
