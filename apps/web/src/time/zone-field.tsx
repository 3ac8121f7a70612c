"use client";
import { Field as Base } from "@base-ui/react/field";
import { ChevronDown } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Field } from "#ui/field.tsx";
import { useTimeZone } from "./zone.tsx";

/** A native select, which copes with 400 options and finds one as you type. */
export function TimeZoneField(): ReactNode {
  const { timeZone, setTimeZone } = useTimeZone();
  // The browser's list differs from the server's.
  const [known, setKnown] = useState<string[]>([]);
  useEffect(() => setKnown(Intl.supportedValuesOf("timeZone")), []);
  const options = [...new Set(["UTC", ...known, timeZone])].map((zone) => (
    <option key={zone} value={zone}>
      {zone.replaceAll("_", " ")}
    </option>
  ));
  return (
    <Field label="Time zone">
      <div className="relative">
        <Base.Control
          value={timeZone}
          onValueChange={(zone) => setTimeZone(zone)}
          render={<select className="control appearance-none pr-8">{options}</select>}
        />
        <ChevronDown className="pointer-events-none absolute top-2.25 right-2.5 text-faint" />
      </div>
    </Field>
  );
}
