"use client";
import { isRatio, type RuleMetric } from "@cachedeck/core/alerts/rule";
import { formatDuration } from "@cachedeck/core/time/duration";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { DialogSubmit } from "#ui/dialog.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Select } from "#ui/select.tsx";
import { type Scope, ScopeFields } from "../scope.tsx";
import { Preview } from "./preview.tsx";

export type Rule = Outputs["alerts"]["rules"]["list"]["items"][number];

const METRICS: { value: RuleMetric; label: string; suggested: string }[] = [
  { value: "hit-ratio-floor", label: "Hit ratio is under", suggested: "80" },
  { value: "hit-ratio-drop", label: "Hit ratio drops by", suggested: "25" },
  { value: "p95", label: "p95 is over", suggested: "50" },
  { value: "cpu-per-query", label: "CPU per query is over", suggested: "5" },
];

const scaleOf = (metric: RuleMetric): number => (isRatio(metric) ? 100 : 1);
/** Drops the noise that scaling by 100 leaves in the last digits. */
const tidy = (value: number): number => Number(value.toPrecision(10));

interface RuleFormProps {
  rule: Rule | null;
  takenNames: string[];
  onDone: () => void;
}

export function RuleForm({ rule, takenNames, onDone }: RuleFormProps): ReactNode {
  const [name, setName] = useState(rule?.name ?? "");
  const [metric, setMetric] = useState(rule?.metric ?? "hit-ratio-floor");
  const [limit, setLimit] = useState(rule ? String(tidy(rule.threshold * scaleOf(rule.metric))) : "80");
  const [lasting, setLasting] = useState(rule ? formatDuration(rule.forMs) : "5m");
  const [scope, setScope] = useState<Scope>({
    cluster: rule?.cluster ?? undefined,
    queryId: rule?.queryId ?? undefined,
  });
  const save = useMutation(useTRPC().alerts.rules.set.mutationOptions({ meta: { inline: true }, onSuccess: onDone }));
  const condition = { ...scope, metric, threshold: tidy(Number(limit) / scaleOf(metric)), for: lasting };
  const isTaken = !rule && takenNames.includes(name.trim());
  const isValid = condition.threshold > 0 && (!isRatio(metric) || condition.threshold < 1);

  function chooseMetric(next: RuleMetric): void {
    setMetric(next);
    setLimit(METRICS.find(({ value }) => value === next)?.suggested ?? "");
  }

  function submit(text: (name: string) => string): void {
    save.mutate({
      ...condition,
      name,
      enabled: rule?.enabled,
      recipients: text("recipients").match(/[^\s,;]+/g) ?? [],
    });
  }

  return (
    <Form onSubmit={submit}>
      {!rule && (
        <Field label="Name" error={isTaken ? "Another rule has this name." : null}>
          <Input
            value={name}
            onChange={(event) => setName(event.target.value)}
            placeholder="Product pages"
            maxLength={100}
            required
          />
        </Field>
      )}
      <div className="grid gap-4 sm:grid-cols-3">
        <Field label="Fire when">
          <Select className="w-full" options={METRICS} value={metric} onChange={chooseMetric} />
        </Field>
        <Field
          label={metric === "hit-ratio-drop" ? "Percent of its usual" : isRatio(metric) ? "Percent" : "Milliseconds"}
          error={isValid ? null : `Give a number above 0${isRatio(metric) ? " and below 100" : ""}.`}
        >
          <Input inputMode="decimal" value={limit} onChange={(event) => setLimit(event.target.value)} required />
        </Field>
        <Field label="For at least">
          <Input value={lasting} onChange={(event) => setLasting(event.target.value)} required />
        </Field>
      </div>
      <ScopeFields scope={scope} onChange={setScope} />
      <Field label="Email to" hint="Leave empty for the admins. Webhooks get every alert.">
        <Input name="recipients" defaultValue={rule?.recipients.join(", ")} placeholder="oncall@example.com" />
      </Field>
      {isValid && <Preview condition={condition} />}
      <DialogSubmit call={save} disabled={isTaken || !isValid}>
        Save rule
      </DialogSubmit>
    </Form>
  );
}
