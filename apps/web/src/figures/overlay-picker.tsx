"use client";
import { formatDuration } from "@cachedeck/core/time/duration";
import { Layers2 } from "lucide-react";
import { useQueryStates } from "nuqs";
import { type ReactNode, useState } from "react";
import { durationError } from "#caches/ttl.tsx";
import { Button } from "#ui/button.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { OptionButton, Popover } from "#ui/popover.tsx";
import { nameOfShift } from "./earlier.ts";
import { overlayParams } from "./overlay-params.ts";

function OverlayChoices({ spanMs, onDone }: { spanMs: number; onDone: () => void }): ReactNode {
  const [{ overlay }, setParams] = useQueryStates(overlayParams);
  const [error, setError] = useState<string | null>(null);
  const choices: [label: string, back: string | null][] = [
    ["Nothing", null],
    ["The period before", formatDuration(Math.round(spanMs / 60_000) * 60_000 || spanMs)],
    ["Yesterday", "1d"],
    ["Last week", "7d"],
  ];

  function choose(back: string | null): void {
    const mistake = back === null ? null : durationError(back);
    setError(mistake);
    if (mistake) return;
    setParams({ overlay: back });
    onDone();
  }

  return (
    <>
      <div className="grid border-b p-1">
        {choices.map(([label, back]) => (
          <OptionButton key={label} aria-pressed={back === overlay} onClick={() => choose(back)}>
            {label}
          </OptionButton>
        ))}
      </div>
      <Form onSubmit={(text) => choose(text("back").trim())} className="p-3">
        <Field label="Earlier by" error={error}>
          <div className="flex gap-2">
            <Input name="back" required placeholder="3h, 2d, 4w" defaultValue={overlay ?? ""} />
            <Button type="submit">Apply</Button>
          </div>
        </Field>
      </Form>
    </>
  );
}

/** Chooses the earlier period that the charts draw dashed. `spanMs` is the length of the range shown. */
export function OverlayPicker({ spanMs }: { spanMs: number }): ReactNode {
  const [{ overlay }] = useQueryStates(overlayParams);
  const trigger = (
    <Button>
      <Layers2 className="text-faint" />
      <span className="max-w-48 truncate">
        {overlay ? `Overlay: ${nameOfShift(overlay).toLowerCase()}` : "Overlay"}
      </span>
    </Button>
  );
  return (
    <Popover label="Overlay an earlier period" trigger={trigger} className="w-64">
      {(close) => <OverlayChoices spanMs={spanMs} onDone={close} />}
    </Popover>
  );
}
