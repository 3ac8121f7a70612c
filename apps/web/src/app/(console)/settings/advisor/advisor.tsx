"use client";
import { formatDuration } from "@cachedeck/core/time/duration";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { QUERY_COLUMN } from "#figures/columns.tsx";
import { WithCluster } from "#shell/cluster.tsx";
import { useCan } from "#shell/me.ts";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Button } from "#ui/button.tsx";
import { DataTable } from "#ui/data-table.tsx";
import { Field, Input, Textarea } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Section } from "#ui/page.tsx";
import { CallProblem } from "#ui/problem.tsx";
import { Segmented } from "#ui/segmented.tsx";
import { Loaded } from "#ui/states.tsx";
import { toast } from "#ui/toast.tsx";

type Settings = Outputs["advisor"]["settings"];

const MODES = [
  { value: "off", label: "Off", hint: "Caches that it has made stay as they are." },
  { value: "dry-run", label: "Dry run", hint: "It logs in Activity what it would do, and changes nothing." },
  { value: "on", label: "On", hint: "Each action is in Activity with its reason, and can be undone there." },
] as const;
const VERBS = { create: "Create", retune: "Retune", retire: "Retire" };

const linesOf = (text: string): string[] => text.split("\n").filter((line) => line.trim() !== "");

function SettingsForm({ name, settings }: { name: string; settings: Settings }): ReactNode {
  const isAdmin = useCan("admin");
  const [initial] = useState(settings);
  const [autopilot, setAutopilot] = useState(initial.autopilot);
  const { limits } = initial;
  const { mutate, isPending, error } = useMutation(
    useTRPC().advisor.configure.mutationOptions({
      meta: { inline: true },
      onSuccess: () => toast({ title: "Advisor settings saved" }),
    }),
  );

  function save(text: (field: string) => string): void {
    mutate({
      name,
      autopilot,
      stalenessLimit: text("stalenessLimit"),
      corePrice: text("corePrice") ? Number(text("corePrice")) : null,
      currency: text("currency").toUpperCase(),
      maxTtl: text("maxTtl"),
      maxCaches: Number(text("maxCaches")),
      minCores: Number(text("minCores")),
      schemas: linesOf(text("schemas")),
      deny: linesOf(text("deny")),
    });
  }

  return (
    <Form onSubmit={save}>
      <fieldset disabled={!isAdmin} className="flex min-w-0 flex-col gap-6">
        <Section title={`Advisor for ${name}`} description="What suggestions may assume, and how savings are priced.">
          <div className="card grid gap-4 p-4 sm:grid-cols-3">
            <Field label="Staleness limit" hint="No suggested TTL is longer.">
              <Input name="stalenessLimit" required defaultValue={formatDuration(initial.stalenessLimitMs)} />
            </Field>
            <Field label="Price of a core" hint="For a month. Empty shows no money.">
              <Input name="corePrice" type="number" min={0} step="any" defaultValue={initial.corePrice ?? ""} />
            </Field>
            <Field label="Currency" hint="Three letters, such as EUR.">
              <Input name="currency" required maxLength={3} defaultValue={initial.currency} />
            </Field>
          </div>
        </Section>
        <Section
          title="Autopilot"
          description="Creates the best safe caches, retunes them, and retires those that stop earning. It leaves alone any cache that a person has made or changed."
        >
          <div className="card grid gap-4 p-4 sm:grid-cols-6">
            <div className="flex flex-wrap items-center gap-3 sm:col-span-6">
              <Segmented
                label="Autopilot"
                options={[...MODES]}
                value={autopilot}
                onChange={(mode) => isAdmin && setAutopilot(mode)}
              />
              <p className="text-muted">{MODES.find(({ value }) => value === autopilot)?.hint}</p>
            </div>
            <Field label="Longest TTL" hint="The staleness limit applies too." className="sm:col-span-2">
              <Input name="maxTtl" required defaultValue={formatDuration(limits.maxTtlMs)} />
            </Field>
            <Field label="Most caches" hint="Of its own." className="sm:col-span-2">
              <Input name="maxCaches" type="number" required min={0} defaultValue={limits.maxCaches} />
            </Field>
            <Field label="Least saving" hint="In cores, for a new cache." className="sm:col-span-2">
              <Input name="minCores" type="number" required min={0} step="any" defaultValue={limits.minCores} />
            </Field>
            <Field label="Schemas" hint="One on each line. Empty allows all." className="sm:col-span-3">
              <Textarea name="schemas" rows={3} defaultValue={limits.schemas.join("\n")} />
            </Field>
            <Field
              label="Deny list"
              hint="One on each line: a table name, or any part of a query."
              className="sm:col-span-3"
            >
              <Textarea name="deny" rows={3} defaultValue={limits.deny.join("\n")} />
            </Field>
          </div>
        </Section>
      </fieldset>
      <CallProblem error={error} />
      {isAdmin ? (
        <Button type="submit" variant="primary" busy={isPending} className="w-fit">
          Save
        </Button>
      ) : (
        <p className="text-muted">An admin can change these.</p>
      )}
    </Form>
  );
}

function Plan({ settings: { autopilot, plan } }: { settings: Settings }): ReactNode {
  if (autopilot === "off") return null;
  const title = autopilot === "on" ? "What it will do if the evidence holds" : "What it would do";
  return (
    <Section title={title} description={plan.length === 0 && "Nothing at present."}>
      {plan.length > 0 && (
        <DataTable
          label="Autopilot's plan"
          rows={plan}
          rowKey={({ queryId }) => queryId}
          columns={[
            {
              title: "Action",
              className: "whitespace-nowrap",
              cell: ({ kind, ttlMs }) => (ttlMs === null ? VERBS[kind] : `${VERBS[kind]}, ${formatDuration(ttlMs)}`),
            },
            QUERY_COLUMN,
            { title: "Because", from: "sm", className: "min-w-72 py-2 text-muted", cell: ({ reason }) => reason },
          ]}
        />
      )}
    </Section>
  );
}

function ClusterAdvisor({ name }: { name: string }): ReactNode {
  const query = useQuery(useTRPC().advisor.settings.queryOptions({ name }));
  return (
    <Loaded query={query}>
      {(settings) => (
        <>
          <SettingsForm name={name} settings={settings} />
          <Plan settings={settings} />
        </>
      )}
    </Loaded>
  );
}

export function AdvisorSettings(): ReactNode {
  return <WithCluster>{({ name }) => <ClusterAdvisor key={name} name={name} />}</WithCluster>;
}
