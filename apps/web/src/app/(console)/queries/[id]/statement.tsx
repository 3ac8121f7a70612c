"use client";
import type { ReactNode } from "react";
import { Section } from "#ui/page.tsx";
import { SqlBlock } from "#ui/sql-block.tsx";
import { useShownQuery } from "./query.tsx";

export function StatementSection({ laidOut }: { laidOut: string }): ReactNode {
  const { schema, accounts } = useShownQuery();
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
      <SqlBlock text={laidOut} />
    </Section>
  );
}
