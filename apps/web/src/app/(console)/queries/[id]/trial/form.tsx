"use client";
import { TRIAL_LIMITS } from "@cachedeck/core/trials/result";
import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Button } from "#ui/button.tsx";
import { choicesOf } from "#ui/choice.ts";
import { Field, Input, Textarea } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { CallProblem } from "#ui/problem.tsx";
import { Select } from "#ui/select.tsx";

const ANY = "/";

interface NodeChoiceProps {
  label: string;
  names: string[];
  value: string;
  onChange: (name: string) => void;
}

function NodeChoice({ label, names, value, onChange }: NodeChoiceProps): ReactNode {
  if (names.length < 2) return null;
  const options = [{ value: ANY, label: "Automatic" }, ...choicesOf(names)];
  return (
    <Field label={label} className="w-36">
      <Select className="w-full" options={options} value={value} onChange={onChange} />
    </Field>
  );
}

interface TrialFormProps {
  query: { id: number; text: string };
  setup: Outputs["trials"]["list"];
  onStart: () => void;
}

export function TrialForm({
  query,
  setup: { placeholders, backends, proxies, items },
  onStart,
}: TrialFormProps): ReactNode {
  const { trials } = useTRPC();
  const [backend, setBackend] = useState(ANY);
  const [proxy, setProxy] = useState(ANY);
  const [lastValues] = useState(items[0]?.values ?? []);
  const start = useMutation(trials.start.mutationOptions({ meta: { inline: true }, onSuccess: onStart }));
  const cancel = useMutation(trials.cancel.mutationOptions());
  const running = items.find(({ state }) => state === "running");
  const inputs = placeholders.map((placeholder, at) => ({
    ...placeholder,
    name: `Value ${at + 1}`,
    last: lastValues[at],
  }));

  function submit(text: (name: string) => string): void {
    start.mutate({
      id: query.id,
      text: text("text"),
      values: inputs.map(({ name }) => text(name)),
      repeats: Number(text("repeats")),
      timeLimit: text("timeLimit"),
      backend: backend === ANY ? undefined : backend,
      proxy: proxy === ANY ? undefined : proxy,
    });
  }

  return (
    <Form onSubmit={submit} className="card px-4 py-3">
      {inputs.length > 0 && (
        <div className="flex flex-col gap-2">
          <div className="grid grid-cols-[repeat(auto-fill,minmax(14rem,1fr))] gap-3">
            {inputs.map(({ name, before, isList, last }) => (
              <div key={name} className="flex min-w-0 flex-col gap-1.5">
                <code className="truncate font-mono text-xs text-muted">
                  {before}
                  <span className="font-medium text-accent">{isList ? "..." : "?"}</span>
                </code>
                <Input
                  name={name}
                  aria-label={`${name}, after ${before}`}
                  required
                  defaultValue={last}
                  placeholder={isList ? "1, 2, 3" : undefined}
                  className="font-mono"
                />
              </div>
            ))}
          </div>
          <p className="text-xs text-faint">
            Numbers and NULL stand as typed, and anything else is text. The values are saved with the result.
          </p>
        </div>
      )}
      <details>
        <summary className="w-fit cursor-pointer text-muted hover:text-ink">Correct the text</summary>
        <Field
          label="Text"
          className="mt-2"
          hint="ProxySQL drops most + and - signs, so a + b shows as a b. Put them back here."
        >
          <Textarea name="text" defaultValue={query.text} className="font-mono text-xs" />
        </Field>
      </details>
      <div className="flex flex-wrap items-end gap-3">
        <Field label="Repeats" className="w-20">
          <Input name="repeats" type="number" required min={1} max={TRIAL_LIMITS.repeats} defaultValue={20} />
        </Field>
        <Field label="Time limit" className="w-20">
          <Input name="timeLimit" required defaultValue="30s" />
        </Field>
        <NodeChoice label="Backend" names={backends} value={backend} onChange={setBackend} />
        <NodeChoice label="Cached on" names={proxies} value={proxy} onChange={setProxy} />
        <div className="ml-auto flex gap-2">
          {running && (
            <Button busy={cancel.isPending} onClick={() => cancel.mutate({ id: running.id })}>
              Cancel
            </Button>
          )}
          <Button type="submit" busy={start.isPending || Boolean(running)}>
            {!start.isPending && !running && <Play />}
            {running ? "Running" : "Run trial"}
          </Button>
        </div>
      </div>
      <CallProblem error={start.error} />
    </Form>
  );
}
