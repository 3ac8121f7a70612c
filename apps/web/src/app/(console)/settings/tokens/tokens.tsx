"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useHref } from "#shell/cluster.tsx";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Badge } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { Confirm } from "#ui/confirm.tsx";
import { Dialog } from "#ui/dialog.tsx";
import { Link } from "#ui/link.tsx";
import { Section } from "#ui/page.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { toast } from "#ui/toast.tsx";
import { ROLE_LABELS } from "../roles.ts";
import { NewTokenForm } from "./new-token.tsx";

type Token = Outputs["access"]["tokens"]["list"][number];

export function Tokens(): ReactNode {
  const href = useHref();
  const tokens = useQuery(useTRPC().access.tokens.list.queryOptions());
  const createButton = (
    <Button variant="primary">
      <Plus />
      Create token
    </Button>
  );
  const create = (
    <Dialog title="Create an API token" trigger={createButton}>
      <NewTokenForm />
    </Dialog>
  );
  const description = (
    <>
      For the command line and the{" "}
      <Link href={href("/reference")} className="link">
        REST API
      </Link>
      . A token never does more than its owner may.
    </>
  );
  return (
    <Section title="API tokens" description={description} actions={create}>
      <Loaded query={tokens}>{(list) => <TokenTable tokens={list} />}</Loaded>
    </Section>
  );
}

function TokenTable({ tokens }: { tokens: Token[] }): ReactNode {
  if (tokens.length === 0) {
    return (
      <Empty icon={KeyRound} title="No tokens yet">
        Create one to keep caches as code, mark deploys or scrape metrics.
      </Empty>
    );
  }
  return (
    <Table label="API tokens">
      <thead>
        <tr>
          <Th>Token</Th>
          <Th>Role</Th>
          <Th className="max-sm:hidden">Last used</Th>
          <Th>Expires</Th>
          <Th>
            <span className="sr-only">Actions</span>
          </Th>
        </tr>
      </thead>
      <tbody>
        {tokens.map((token) => (
          <TokenRow key={token.id} {...token} />
        ))}
      </tbody>
    </Table>
  );
}

function TokenRow({ id, name, role, owner, hint, expiresAt, lastUsedAt }: Token): ReactNode {
  const [revoking, setRevoking] = useState(false);
  const revoke = useMutation(
    useTRPC().access.tokens.revoke.mutationOptions({ onSuccess: () => toast({ title: `Revoked ${name}` }) }),
  );
  const expiry = expiresAt ? <Time at={expiresAt} /> : "Never";
  return (
    <tr>
      <Td className="w-full max-w-0 py-2">
        <span className="block truncate font-medium">{name}</span>
        <span className="block truncate text-xs text-faint">
          <code>…{hint}</code> · {owner}
        </span>
      </Td>
      <Td className="text-muted sm:min-w-24">{ROLE_LABELS[role]}</Td>
      <Td className="min-w-28 text-muted max-sm:hidden">{lastUsedAt ? <Time at={lastUsedAt} /> : "Never"}</Td>
      <Td className="text-muted sm:min-w-24">
        {expiresAt && Date.parse(expiresAt) < Date.now() ? <Badge tone="warn">Expired</Badge> : expiry}
      </Td>
      <Td numeric className="pl-0">
        <Button size="sm" aria-label={`Revoke ${name}`} onClick={() => setRevoking(true)}>
          Revoke
        </Button>
        {revoking && (
          <Confirm
            title={`Revoke ${name}?`}
            action="Revoke"
            onConfirm={() => revoke.mutate({ id })}
            onClose={() => setRevoking(false)}
          >
            Whatever uses this token is refused from its next call.
          </Confirm>
        )}
      </Td>
    </tr>
  );
}
