"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import { BellOff, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCan } from "#shell/me.ts";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { Dialog } from "#ui/dialog.tsx";
import { DASH } from "#ui/format.ts";
import { Section } from "#ui/page.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { ScopeLabel } from "../scope.tsx";
import { SilenceForm } from "../silence-form.tsx";

export function Silences(): ReactNode {
  const { silences } = useTRPC().alerts;
  const list = useQuery(silences.list.queryOptions());
  const end = useMutation(silences.end.mutationOptions());
  const canAct = useCan("operator");
  const [adding, setAdding] = useState(false);
  const trigger = (
    <Button variant="primary">
      <Plus />
      Add silence
    </Button>
  );
  const add = (
    <Dialog wide title="Add a silence" trigger={trigger} open={adding} onOpenChange={setAdding}>
      <SilenceForm onDone={() => setAdding(false)} />
    </Dialog>
  );
  const none = (
    <Empty icon={BellOff} title="Nothing is silenced">
      Add a silence before planned work, or from an alert or its email.
    </Empty>
  );
  return (
    <Section
      title="Silences"
      description="A silenced alert stays on screen and sends nothing. If it outlasts the silence, it is sent then."
      actions={canAct && add}
    >
      <Loaded query={list}>
        {({ items }) =>
          items.length === 0 ? (
            none
          ) : (
            <Table label="Silences" className="min-w-2xl">
              <thead>
                <tr>
                  <Th>Mutes</Th>
                  <Th>Reason</Th>
                  <Th>By</Th>
                  <Th>Until</Th>
                  <Th>
                    <span className="sr-only">Actions</span>
                  </Th>
                </tr>
              </thead>
              <tbody>
                {items.map(({ id, cluster, sql, node, reason, createdBy, endsAt }) => (
                  <tr key={id}>
                    <Td className="w-1/2 max-w-0">
                      <ScopeLabel cluster={cluster} sql={sql} whole={node ? `Alerts about ${node}` : "Every alert"} />
                    </Td>
                    <Td className="w-1/2 max-w-0 truncate text-muted" title={reason}>
                      {reason || DASH}
                    </Td>
                    <Td className="whitespace-nowrap text-muted">{createdBy}</Td>
                    <Td className="text-muted">
                      <Time at={endsAt} full />
                    </Td>
                    <Td numeric>
                      {canAct && (
                        <Button size="sm" onClick={() => end.mutate({ id })}>
                          End now
                        </Button>
                      )}
                    </Td>
                  </tr>
                ))}
              </tbody>
            </Table>
          )
        }
      </Loaded>
    </Section>
  );
}
