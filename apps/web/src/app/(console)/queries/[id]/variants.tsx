"use client";
import type { ReactNode } from "react";
import { Badge } from "#ui/badge.tsx";
import { Clipped, DataTable, FILL } from "#ui/data-table.tsx";
import { DASH } from "#ui/format.ts";
import { useFirstFew } from "#ui/more.tsx";
import { Section } from "#ui/page.tsx";
import { Sql } from "#ui/sql.tsx";
import { useShownQuery } from "./query.tsx";

const SHOWN_AT_FIRST = 8;

export function VariantsSection(): ReactNode {
  const { variants, options } = useShownQuery();
  const [shown, showAll] = useFirstFew(variants, SHOWN_AT_FIRST);
  if (variants.length === 0) return null;

  return (
    <Section title="Variants" description="Each proxy's own name for this query." actions={showAll}>
      <DataTable
        label="Variants"
        rows={shown}
        rowKey={({ engine, digest, account }) => `${engine} ${digest} ${account}`}
        columns={[
          {
            title: "Engine",
            className: "whitespace-nowrap",
            cell: ({ engine, prepared }) => (
              <>
                {options.find((option) => option.engine === engine)?.product ?? engine}
                {prepared && <Badge className="ml-2">Prepared</Badge>}
              </>
            ),
          },
          {
            title: "Digest",
            className: "font-mono text-xs text-muted max-sm:wrap-anywhere",
            cell: ({ digest }) => digest,
          },
          {
            title: "Account",
            from: "sm",
            className: "max-w-40",
            cell: ({ account }) => <Clipped text={account || DASH} />,
          },
          { title: "Text", from: "sm", className: FILL, cell: ({ text }) => <Sql text={text} /> },
        ]}
      />
    </Section>
  );
}
