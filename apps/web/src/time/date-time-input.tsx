import type { ComponentProps, ReactNode } from "react";
import { Input } from "#ui/field.tsx";
import { fromWallClock, toWallClock } from "./wall-clock.ts";
import { useTimeZone } from "./zone.tsx";

/** A date and a time on the chosen zone's clocks. Read it back with `readDateTime`. */
export function DateTimeInput({ initialMs, ...input }: ComponentProps<"input"> & { initialMs?: number }): ReactNode {
  const { timeZone } = useTimeZone();
  const initial = initialMs && toWallClock(initialMs, timeZone).toISOString().slice(0, 16);
  return (
    <Input type="datetime-local" min="2000-01-01T00:00" max="2999-12-31T23:59" defaultValue={initial} {...input} />
  );
}

export function readDateTime(text: string, timeZone: string): number {
  return fromWallClock(Date.parse(`${text}Z`), timeZone);
}
