"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Badge, type Tone } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { Clipped, type Column, DataTable, FILL } from "#ui/data-table.tsx";
import { Section } from "#ui/page.tsx";
import { EmptyLine, Loaded } from "#ui/states.tsx";

type Message = Outputs["alerts"]["outbox"]["list"]["items"][number];

function standingOf({ state, attempts }: Message): { tone: Tone; children: string } {
  if (state === "sent") return { tone: "good", children: "Sent" };
  if (state === "failed") return { tone: "danger", children: "Failed" };
  return attempts > 0 ? { tone: "warn", children: "Retrying" } : { tone: "neutral", children: "Waiting" };
}

const COLUMNS: Column<Message>[] = [
  {
    title: "Message",
    className: `${FILL} py-2`,
    cell: ({ subject, error }) => (
      <>
        <Clipped text={subject} />
        {error && <p className="text-xs break-words text-danger">{error}</p>}
      </>
    ),
  },
  { title: "To", from: "sm", className: "max-w-48 truncate text-muted", cell: ({ to }) => to },
  { title: "Queued", className: "text-muted", cell: ({ createdAt }) => <Time at={createdAt} /> },
  { title: "State", cell: (message) => <Badge dot {...standingOf(message)} /> },
];

export function Outbox(): ReactNode {
  const { outbox } = useTRPC().alerts;
  const messages = useQuery(outbox.list.queryOptions({}));
  const retry = useMutation(outbox.retry.mutationOptions());
  const retryButton = messages.data?.items.some(({ state, error }) => state === "waiting" && error) && (
    <Button busy={retry.isPending} onClick={() => retry.mutate()}>
      Retry now
    </Button>
  );
  return (
    <Section
      title="Latest messages"
      description="An alert that cannot be delivered is tried again for a day."
      actions={retryButton}
    >
      <Loaded query={messages}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyLine>Nothing has been sent yet.</EmptyLine>
          ) : (
            <DataTable label="Latest messages" rows={items} rowKey={({ id }) => id} columns={COLUMNS} />
          )
        }
      </Loaded>
    </Section>
  );
}
