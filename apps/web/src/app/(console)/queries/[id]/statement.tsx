"use client";
import type { ReactNode } from "react";
import { FormattedSql } from "#ui/formatted-sql.tsx";
import { Section } from "#ui/page.tsx";
import { useShownQuery } from "./query.tsx";

export function StatementSection(): ReactNode {
  const { text, schema, accounts } = useShownQuery();
  const facts = [
    ["Schema", schema],
    [accounts.length === 1 ? "Account" : "Accounts", accounts.join(", ")],
  ].filter(([, value]) => value);
  const source = (
    <dl className="flex h-5 min-w-0 items-center gap-4">
      {facts.map(([label, value]) => (
        <div key={label} className="flex min-w-0 gap-1.5">
          <dt className="text-faint">{label}</dt>
          <dd title={value} className="max-w-[min(20rem,28vw)] truncate">
            {value}
          </dd>
        </div>
      ))}
    </dl>
  );
  return (
    <Section title="Statement" actions={source}>
      <FormattedSql text={text} />
    </Section>
  );
}
