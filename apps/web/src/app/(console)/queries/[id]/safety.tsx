"use client";
import type { ReactNode } from "react";
import { optionName } from "#caches/settings-form.tsx";
import { NOT_PROXIED, ReasonList, VerdictLabel } from "#caches/verdict.tsx";
import { Section } from "#ui/page.tsx";
import { useShownQuery } from "./query.tsx";

export function SafetySection(): ReactNode {
  const { options, choice, cache } = useShownQuery();
  return (
    <Section title="Safety" description={cache ? null : choice}>
      <ul className="card divide-y">
        {options.length === 0 && <li className="px-4 py-2.5 text-muted">{NOT_PROXIED}</li>}
        {options.map((option) => (
          <li key={optionName(option)} className="flex flex-col gap-2 px-4 py-2.5">
            <p className="flex justify-between gap-3">
              {optionName(option)}
              <VerdictLabel verdict={option.verdict} />
            </p>
            {option.reasons.length > 0 && <ReasonList reasons={option.reasons} />}
            {option.drawback && <p className="text-muted">{option.drawback}</p>}
          </li>
        ))}
      </ul>
    </Section>
  );
}
