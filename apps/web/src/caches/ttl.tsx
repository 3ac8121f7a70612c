"use client";
import type { CacheInfo } from "@cachedeck/api/caches/outputs";
import { formatDuration, parseDuration } from "@cachedeck/core/time/duration";
import { ChevronDown } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "#ui/button.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Popover } from "#ui/popover.tsx";
import { type CallError, explainError } from "#ui/problem.tsx";
import { useSetCache } from "./changes.ts";
import { useCacheControls } from "./controls.ts";

export const TTL_PRESETS = ["1s", "5s", "30s", "1m", "5m", "1h"];

/** What is wrong with a duration as typed, or `null`. */
export function durationError(text: string): string | null {
  try {
    return parseDuration(text) > 0 ? null : "Write a time above zero.";
  } catch (error) {
    return (error as Error).message;
  }
}

interface TtlFormProps {
  current?: string;
  submitLabel: string;
  busy: boolean;
  error: CallError | null;
  onChoose: (ttl: string) => void;
}

/** A preset applies at once; anything else is typed. */
export function TtlForm({ current, submitLabel, busy, error, onChoose }: TtlFormProps): ReactNode {
  const [mistake, setMistake] = useState<string | null>(null);
  const refusal = error && explainError(error);

  function choose(ttl: string): void {
    const found = durationError(ttl);
    setMistake(found);
    if (!found) onChoose(ttl);
  }

  return (
    <Form onSubmit={(text) => choose(text("ttl"))} className="gap-3!">
      <Field
        label="TTL"
        hint="How old an answer may be, such as 500ms, 45s or 10 min."
        error={mistake ?? (refusal && `${refusal.message} ${refusal.fix ?? ""}`)}
      >
        <div className="flex gap-2">
          <Input
            name="ttl"
            required
            defaultValue={current}
            placeholder="45s"
            onFocus={(event) => event.target.select()}
          />
          <Button type="submit" variant="primary" busy={busy}>
            {submitLabel}
          </Button>
        </div>
      </Field>
      <div className="grid grid-cols-6 gap-1">
        {TTL_PRESETS.map((ttl) => (
          <Button
            key={ttl}
            size="sm"
            disabled={busy}
            aria-pressed={ttl === current}
            className="px-0! aria-pressed:border-accent aria-pressed:text-accent"
            onClick={() => choose(ttl)}
          >
            {ttl}
          </Button>
        ))}
      </div>
    </Form>
  );
}

function RetuneForm({ cache, onDone }: { cache: CacheInfo; onDone: () => void }): ReactNode {
  const { mutate, isPending, error } = useSetCache("changed", onDone);
  return (
    <TtlForm
      current={formatDuration(cache.ttlMs)}
      submitLabel="Set TTL"
      busy={isPending}
      error={error}
      onChoose={(ttl) => mutate({ id: cache.queryId, ttl })}
    />
  );
}

/** A cache's TTL, edited in place. */
export function TtlButton({ cache, size = "sm" }: { cache: CacheInfo; size?: "sm" | "md" }): ReactNode {
  const { enabled } = useCacheControls();

  if (cache.kind === "deep") return <span className="text-muted">Deep</span>;
  const ttl = formatDuration(cache.ttlMs);
  if (!enabled || cache.wanted === "removed") return <span className="whitespace-nowrap">{ttl}</span>;
  const trigger = (
    <Button size={size} aria-label={`Change TTL, now ${ttl}`} className="gap-1! align-middle">
      {size === "md" && <span className="font-normal text-muted">TTL</span>}
      {ttl}
      <ChevronDown className="-mr-0.5 text-faint" />
    </Button>
  );
  return (
    <Popover label="Change TTL" trigger={trigger}>
      {(close) => <RetuneForm cache={cache} onDone={close} />}
    </Popover>
  );
}
