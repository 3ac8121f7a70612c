"use client";
import { LONGEST_RANGE_MS } from "@cachedeck/core/history/tiers";
import { CalendarRange, ChevronDown } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "#ui/button.tsx";
import { Field } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { OptionButton, Popover } from "#ui/popover.tsx";
import { DateTimeInput, readDateTime } from "./date-time-input.tsx";
import { formatPeriod } from "./format.ts";
import { fixedRange, type Range } from "./range.ts";
import { resolveRange } from "./resolve.ts";
import { useTimeZone } from "./zone.tsx";
import { TimeZoneField } from "./zone-field.tsx";

const PRESETS = new Map([
  ["now-5m", "Last 5 minutes"],
  ["now-15m", "Last 15 minutes"],
  ["now-1h", "Last hour"],
  ["now-6h", "Last 6 hours"],
  ["now-24h", "Last 24 hours"],
  ["now-7d", "Last 7 days"],
  ["now-30d", "Last 30 days"],
  ["now-90d", "Last 90 days"],
  ["now-1y", "Last year"],
  ["now-5y", "Last 5 years"],
]);

function describe(range: Range, timeZone: string): string {
  const period = resolveRange(range, Date.now());
  if (!period) return "Choose a range";
  if (range.to !== "now" || !range.from.startsWith("now-")) return formatPeriod(period.fromMs, period.toMs, timeZone);
  return PRESETS.get(range.from) ?? `Last ${range.from.slice("now-".length)}`;
}

interface RangeProps {
  range: Range;
  onChange: (range: Range) => void;
}

function CustomRange({ range, onChange }: RangeProps): ReactNode {
  const { timeZone } = useTimeZone();
  const [error, setError] = useState<string>();
  const [initial] = useState(() => resolveRange(range, Date.now()));

  function apply(text: (name: string) => string): void {
    const [fromMs, toMs] = [readDateTime(text("from"), timeZone), readDateTime(text("to"), timeZone)];
    if (toMs <= fromMs) setError("The end must come after the start.");
    else if (toMs - fromMs > LONGEST_RANGE_MS) setError("A range can be at most 5 years long.");
    else onChange(fixedRange(fromMs, toMs));
  }

  return (
    <Form key={timeZone} onSubmit={apply} className="gap-3!">
      <Field label="From">
        <DateTimeInput required name="from" initialMs={initial?.fromMs} />
      </Field>
      <Field label="To" error={error}>
        <DateTimeInput required name="to" initialMs={initial?.toMs} />
      </Field>
      <Button type="submit">Apply range</Button>
    </Form>
  );
}

function RangeChoices({ range, onChange }: RangeProps): ReactNode {
  return (
    <>
      <div className="grid content-start p-1 max-sm:grid-cols-2 max-sm:border-b sm:w-40 sm:border-r">
        {[...PRESETS].map(([from, name]) => (
          <OptionButton
            key={from}
            aria-pressed={range.from === from && range.to === "now"}
            onClick={() => onChange({ from, to: "now" })}
          >
            {name}
          </OptionButton>
        ))}
      </div>
      <div className="flex flex-col justify-between gap-4 p-3 sm:w-64">
        <CustomRange range={range} onChange={onChange} />
        <TimeZoneField />
      </div>
    </>
  );
}

export function RangeField({ label, range, onChange }: RangeProps & { label: string }): ReactNode {
  const { timeZone } = useTimeZone();
  const trigger = (
    <Button>
      <CalendarRange className="text-faint" />
      <span className="sr-only">{label}:</span>
      <span suppressHydrationWarning>{describe(range, timeZone)}</span>
      <ChevronDown className="text-faint" />
    </Button>
  );
  return (
    <Popover label={label} trigger={trigger} className="flex max-sm:flex-col">
      {(close) => (
        <RangeChoices
          range={range}
          onChange={(next) => {
            onChange(next);
            close();
          }}
        />
      )}
    </Popover>
  );
}
