"use client";
import { formatDuration } from "@cachedeck/core/time/duration";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useCan } from "#shell/me.ts";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Button } from "#ui/button.tsx";
import { Confirm } from "#ui/confirm.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { DASH, formatBytes } from "#ui/format.ts";
import { Section } from "#ui/page.tsx";
import { Loaded } from "#ui/states.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { toast } from "#ui/toast.tsx";

type Usage = Outputs["history"]["storage"];

const GIGABYTE = 1e9;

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
            <Tiers tiers={data.tiers} />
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

function Tiers({ tiers }: Pick<Usage, "tiers">): ReactNode {
  return (
    <Table label="History on disk">
      <thead>
        <tr>
          <Th>One point every</Th>
          <Th>Kept for</Th>
          <Th className="max-sm:hidden">Oldest partition</Th>
          <Th numeric>Size</Th>
        </tr>
      </thead>
      <tbody>
        {tiers.map(({ stepMs, keepMs, oldestAt, bytes }) => (
          <tr key={stepMs}>
            <th scope="row">{formatDuration(stepMs)}</th>
            <Td>{formatDuration(keepMs)}</Td>
            <Td className="text-muted max-sm:hidden">{oldestAt ? <Time at={oldestAt} full /> : DASH}</Td>
            <Td numeric>{formatBytes(bytes)}</Td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

function Budget({ bytes, budgetBytes }: Usage): ReactNode {
  const [typed, setTyped] = useState(String(budgetBytes / GIGABYTE));
  const [confirming, setConfirming] = useState(false);
  const { mutate, isPending } = useMutation(
    useTRPC().history.setStorageBudget.mutationOptions({ onSuccess: () => toast({ title: "Budget saved" }) }),
  );
  const gigabytes = Number(typed);
  const save = (): void => mutate({ gigabytes });
  return (
    <Form className="card p-4" onSubmit={() => (gigabytes * GIGABYTE < bytes ? setConfirming(true) : save())}>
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
      {confirming && (
        <Confirm
          title="Drop history to fit?"
          action="Lower the budget"
          onConfirm={save}
          onClose={() => setConfirming(false)}
        >
          History takes {formatBytes(bytes)} now. The oldest detail is dropped to make room, and cannot be brought back.
        </Confirm>
      )}
    </Form>
  );
}
