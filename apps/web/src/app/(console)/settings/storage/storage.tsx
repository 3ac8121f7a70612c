"use client";
import { formatDuration } from "@cachedeck/core/time/duration";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useCan } from "#shell/me.ts";
import { Time } from "#time/time.tsx";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Button } from "#ui/button.tsx";
import { confirm } from "#ui/confirm.tsx";
import { type Column, DataTable } from "#ui/data-table.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { DASH, formatBytes } from "#ui/format.ts";
import { Section } from "#ui/page.tsx";
import { Loaded } from "#ui/states.tsx";
import { toast } from "#ui/toast.tsx";

type Usage = Outputs["history"]["storage"];

const GIGABYTE = 1e9;
const SAVED = "Budget saved";

const COLUMNS: Column<Usage["tiers"][number]>[] = [
  { title: "One point every", cell: ({ stepMs }) => formatDuration(stepMs) },
  { title: "Kept for", cell: ({ keepMs }) => formatDuration(keepMs) },
  {
    title: "Oldest partition",
    from: "sm",
    className: "text-muted",
    cell: ({ oldestAt }) => (oldestAt ? <Time at={oldestAt} full /> : DASH),
  },
  { title: "Size", numeric: true, cell: ({ bytes }) => formatBytes(bytes) },
];

export function Storage(): ReactNode {
  const usage = useQuery(useTRPC().history.storage.queryOptions());
  const isAdmin = useCan("admin");
  return (
    <Loaded query={usage}>
      {(data) => (
        <>
          <Section
            title="History on disk"
            description={`All clusters together take ${formatBytes(data.bytes)} of a budget of ${data.budgetBytes / GIGABYTE} GB.`}
          >
            <DataTable label="History on disk" rows={data.tiers} rowKey={({ stepMs }) => stepMs} columns={COLUMNS} />
          </Section>
          {isAdmin && (
            <Section
              title="Budget"
              description="Over the budget, the oldest detail is dropped early. Daily totals stay."
            >
              <Budget key={data.budgetBytes} {...data} />
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}

function Budget({ bytes, budgetBytes }: Usage): ReactNode {
  const [typed, setTyped] = useState(String(budgetBytes / GIGABYTE));

  const { mutate, isPending } = useMutation(
    useTRPC().history.setStorageBudget.mutationOptions({ onSuccess: () => toast({ title: SAVED }) }),
  );
  const gigabytes = Number(typed);
  const lower = (): void =>
    confirm({
      title: "Drop history to fit?",
      description: `History takes ${formatBytes(bytes)} now. The oldest detail is dropped to make room, and cannot be brought back.`,
      action: "Lower the budget",
      run: () => trpcClient.history.setStorageBudget.mutate({ gigabytes }),
      done: SAVED,
    });
  return (
    <Form className="card p-4" onSubmit={() => (gigabytes * GIGABYTE < bytes ? lower() : mutate({ gigabytes }))}>
      <div className="flex items-end justify-between gap-4">
        <Field label="Budget in GB">
          <Input
            required
            type="number"
            min={1}
            max={1e6}
            step="any"
            className="w-32"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        </Field>
        <Button type="submit" variant="primary" busy={isPending} disabled={gigabytes === budgetBytes / GIGABYTE}>
          Save
        </Button>
      </div>
    </Form>
  );
}
