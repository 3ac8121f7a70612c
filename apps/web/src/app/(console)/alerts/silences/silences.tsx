"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import { BellOff, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useCan } from "#shell/me.ts";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Button } from "#ui/button.tsx";
import { Clipped, type Column, DataTable } from "#ui/data-table.tsx";
import { Dialog } from "#ui/dialog.tsx";
import { DASH } from "#ui/format.ts";
import { Section } from "#ui/page.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { ScopeLabel } from "../scope.tsx";
import { SilenceForm } from "../silence-form.tsx";

const COLUMNS: Column<Outputs["alerts"]["silences"]["list"]["items"][number]>[] = [
  {
    title: "Mutes",
    className: "w-1/2 max-w-0",
    cell: ({ cluster, sql, node }) => (
      <ScopeLabel cluster={cluster} sql={sql} whole={node ? `Alerts about ${node}` : "Every alert"} />
    ),
  },
  {
    title: "Reason",
    from: "sm",
    className: "w-1/2 max-w-0 text-muted",
    cell: ({ reason }) => <Clipped text={reason || DASH} />,
  },
  { title: "By", from: "md", className: "max-w-56 text-muted", cell: ({ createdBy }) => <Clipped text={createdBy} /> },
  { title: "Ends", className: "w-0 text-muted", cell: ({ endsAt }) => <Time at={endsAt} /> },
];

export function Silences(): ReactNode {
  const { silences } = useTRPC().alerts;
  const list = useQuery(silences.list.queryOptions());
  const end = useMutation(silences.end.mutationOptions());
  const canAct = useCan("operator");

  const trigger = (
    <Button variant="primary">
      <Plus />
      Add silence
    </Button>
  );
  const add = (
    <Dialog wide title="Add a silence" trigger={trigger}>
      {(close) => <SilenceForm onDone={close} />}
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
            <DataTable
              label="Silences"
              rows={items}
              rowKey={({ id }) => id}
              columns={COLUMNS}
              actions={
                canAct &&
                (({ id }) => (
                  <Button size="sm" onClick={() => end.mutate({ id })}>
                    End now
                  </Button>
                ))
              }
            />
          )
        }
      </Loaded>
    </Section>
  );
}
