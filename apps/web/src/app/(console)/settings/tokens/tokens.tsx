"use client";
import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useHref } from "#shell/cluster.tsx";
import { Time } from "#time/time.tsx";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Button } from "#ui/button.tsx";
import { confirm } from "#ui/confirm.tsx";
import { type Column, DataTable, FILL } from "#ui/data-table.tsx";
import { Dialog } from "#ui/dialog.tsx";
import { Link } from "#ui/link.tsx";
import { Section } from "#ui/page.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { EXPIRY_COLUMN } from "../expiry-column.tsx";
import { ROLE_LABELS } from "../roles.ts";
import { NewTokenForm } from "./new-token.tsx";

type Token = Outputs["access"]["tokens"]["list"][number];

function revoke({ id, name }: Token): void {
  confirm({
    title: `Revoke ${name}?`,
    description: "Whatever uses this token is refused from its next call.",
    action: "Revoke",
    run: () => trpcClient.access.tokens.revoke.mutate({ id }),
    done: `Revoked ${name}`,
  });
}

const COLUMNS: Column<Token>[] = [
  {
    title: "Token",
    className: `${FILL} py-2`,
    cell: ({ name, hint, owner }) => (
      <>
        <span className="block truncate font-medium">{name}</span>
        <span className="block truncate text-xs text-faint">
          <code>…{hint}</code> · {owner}
        </span>
      </>
    ),
  },
  { title: "Role", className: "text-muted sm:min-w-24", cell: ({ role }) => ROLE_LABELS[role] },
  {
    title: "Last used",
    from: "sm",
    className: "min-w-28 text-muted",
    cell: ({ lastUsedAt }) => (lastUsedAt ? <Time at={lastUsedAt} /> : "Never"),
  },
  EXPIRY_COLUMN,
];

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
    <DataTable
      label="API tokens"
      rows={tokens}
      rowKey={({ id }) => id}
      columns={COLUMNS}
      actions={(token) => (
        <Button size="sm" aria-label={`Revoke ${token.name}`} onClick={() => revoke(token)}>
          Revoke
        </Button>
      )}
    />
  );
}
