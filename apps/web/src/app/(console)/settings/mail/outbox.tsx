"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Badge } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { Section } from "#ui/page.tsx";
import { Loaded } from "#ui/states.tsx";
import { Table, Td, Th } from "#ui/table.tsx";

type Message = Outputs["alerts"]["outbox"]["list"]["items"][number];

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
            <p className="card px-4 py-3 text-muted">Nothing has been sent yet.</p>
          ) : (
            <Table label="Latest messages">
              <thead>
                <tr>
                  <Th>Message</Th>
                  <Th className="max-sm:hidden">To</Th>
                  <Th>Queued</Th>
                  <Th>State</Th>
                </tr>
              </thead>
              <tbody>
                {items.map((message) => (
                  <MessageRow key={message.id} {...message} />
                ))}
              </tbody>
            </Table>
          )
        }
      </Loaded>
    </Section>
  );
}

function MessageRow({ subject, to, state, attempts, error, createdAt }: Message): ReactNode {
  const waiting = attempts > 0 ? (["warn", "Retrying"] as const) : (["neutral", "Waiting"] as const);
  const [tone, label] =
    state === "sent" ? (["good", "Sent"] as const) : state === "failed" ? (["danger", "Failed"] as const) : waiting;
  return (
    <tr>
      <Td className="w-full max-w-0 py-2">
        <p className="truncate" title={subject}>
          {subject}
        </p>
        {error && <p className="text-xs break-words text-danger">{error}</p>}
      </Td>
      <Td className="max-w-48 truncate text-muted max-sm:hidden">{to}</Td>
      <Td className="text-muted">
        <Time at={createdAt} />
      </Td>
      <Td>
        <Badge dot tone={tone}>
          {label}
        </Badge>
      </Td>
    </tr>
  );
}
