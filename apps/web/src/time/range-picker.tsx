"use client";
import clsx from "clsx";
import { CalendarRange, ChevronDown, ChevronLeft, ChevronRight, ZoomOut } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "#ui/button.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Popover } from "#ui/popover.tsx";
import { Tooltip } from "#ui/tooltip.tsx";
import { formatPeriod } from "./format.ts";
import { fixedRange, type Range, useRange } from "./range.ts";
import { resolveRange } from "./resolve.ts";
import { fromWallClock, toWallClock } from "./wall-clock.ts";
import { useTimeZone } from "./zone.tsx";
import { TimeZoneField } from "./zone-field.tsx";

const MAX_SPAN_MS = 5 * 365 * 86_400_000;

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

type Ends = [fromMs: number, toMs: number];

function endsOf(range: Range): Ends | null {
  const period = resolveRange(range, Date.now());
  return period && [period.fromMs, period.toMs];
}

function describe(range: Range, timeZone: string): string {
  const ends = endsOf(range);
  if (!ends) return "Choose a range";
  if (range.to !== "now" || !range.from.startsWith("now-")) return formatPeriod(...ends, timeZone);
  return PRESETS.get(range.from) ?? `Last ${range.from.slice("now-".length)}`;
}

/** A range of that length that follows the present. */
function tail(spanMs: number): Range {
  const minutes = Math.max(1, Math.round(spanMs / 60_000));
  const length = minutes % 2880 === 0 ? `${minutes / 1440}d` : minutes % 60 === 0 ? `${minutes / 60}h` : `${minutes}m`;
  return { from: spanMs >= MAX_SPAN_MS ? "now-5y" : `now-${length}`, to: "now" };
}

/** The page's range, kept in the address. */
export function RangePicker(): ReactNode {
  const { range, setRange } = useRange();
  const live = range.to === "now";

  /** Moves each end by a share of the length. A range that reaches the present goes live. */
  function move(fromShare: number, toShare: number): void {
    const [fromMs, toMs] = endsOf(range) ?? [0, 0];
    const spanMs = toMs - fromMs;
    const ends: Ends = [fromMs + fromShare * spanMs, toMs + toShare * spanMs];
    setRange(ends[1] >= Date.now() || ends[1] - ends[0] >= MAX_SPAN_MS ? tail(ends[1] - ends[0]) : fixedRange(...ends));
  }

  function toggleLive(): void {
    const ends = endsOf(range);
    if (ends) setRange(live ? fixedRange(...ends) : tail(ends[1] - ends[0]));
  }

  const steps = [
    { label: "Earlier", Icon: ChevronLeft, onClick: () => move(-1, -1) },
    { label: "Later", Icon: ChevronRight, onClick: () => move(1, 1), disabled: live },
    { label: "Zoom out", Icon: ZoomOut, onClick: () => move(-0.5, 0.5) },
  ];
  return (
    <div className="flex items-center gap-2">
      <div className="flex max-md:hidden">
        {steps.map(({ label, Icon, ...button }) => (
          <Tooltip key={label} content={label}>
            <Button variant="ghost" icon aria-label={label} className="w-7!" {...button}>
              <Icon />
            </Button>
          </Tooltip>
        ))}
      </div>
      <RangeField label="Time range" range={range} onChange={setRange} />
      <Tooltip content={live ? "Following the present. Click to hold still." : "Follow the present"}>
        <Button aria-pressed={live} onClick={toggleLive}>
          <span className={clsx("size-1.5 rounded-full", live ? "bg-cache ring-3 ring-cache/20" : "bg-line-strong")} />
          <span className={clsx("ml-0.5", !live && "text-faint")}>Live</span>
        </Button>
      </Tooltip>
    </div>
  );
}

interface RangeFieldProps {
  label: string;
  range: Range;
  onChange: (range: Range) => void;
}

export function RangeField({ label, range, onChange }: RangeFieldProps): ReactNode {
  const { timeZone } = useTimeZone();
  const [open, setOpen] = useState(false);

  function choose(next: Range): void {
    onChange(next);
    setOpen(false);
  }

  const trigger = (
    <Button>
      <CalendarRange className="text-faint" />
      <span className="sr-only">{label}:</span>
      <span suppressHydrationWarning>{describe(range, timeZone)}</span>
      <ChevronDown className="text-faint" />
    </Button>
  );
  return (
    <Popover label={label} trigger={trigger} open={open} onOpenChange={setOpen} className="flex max-sm:flex-col">
      <div className="grid content-start p-1 max-sm:grid-cols-2 max-sm:border-b sm:w-40 sm:border-r">
        {[...PRESETS].map(([from, name]) => (
          <button
            key={from}
            type="button"
            aria-pressed={range.from === from && range.to === "now"}
            className="option -outline-offset-2 hover:bg-hover focus-visible:bg-hover aria-pressed:font-medium aria-pressed:text-accent"
            onClick={() => choose({ from, to: "now" })}
          >
            {name}
          </button>
        ))}
      </div>
      <div className="flex flex-col justify-between gap-4 p-3 sm:w-64">
        <CustomRange key={timeZone} range={range} onChange={choose} />
        <TimeZoneField />
      </div>
    </Popover>
  );
}

function CustomRange({ range, onChange }: Omit<RangeFieldProps, "label">): ReactNode {
  const { timeZone } = useTimeZone();
  const [error, setError] = useState<string>();
  const [initial] = useState(() => endsOf(range)?.map((ms) => toWallClock(ms, timeZone).toISOString().slice(0, 16)));

  function apply(text: (name: string) => string): void {
    const read = (name: string): number => fromWallClock(Date.parse(`${text(name)}Z`), timeZone);
    const spanMs = read("to") - read("from");
    if (spanMs <= 0) setError("The end must come after the start.");
    else if (spanMs > MAX_SPAN_MS) setError("A range can be at most 5 years long.");
    else onChange(fixedRange(read("from"), read("to")));
  }

  const input = { type: "datetime-local", required: true, min: "2000-01-01T00:00", max: "2999-12-31T23:59" };
  return (
    <Form onSubmit={apply} className="gap-3!">
      <Field label="From">
        <Input name="from" defaultValue={initial?.[0]} {...input} />
      </Field>
      <Field label="To" error={error}>
        <Input name="to" defaultValue={initial?.[1]} {...input} />
      </Field>
      <Button type="submit">Apply range</Button>
    </Form>
  );
}
