"use client";
import { type ReactNode, useState } from "react";
import { Badge } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { DASH, formatCount } from "#ui/format.ts";
import { Section } from "#ui/page.tsx";
import { Sql } from "#ui/sql.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { useShownQuery } from "./query.tsx";

const SHOWN_AT_FIRST = 8;

export function VariantsSection(): ReactNode {
  const { variants, options } = useShownQuery();
  const [all, setAll] = useState(false);
  if (variants.length === 0) return null;
  const more = !all && variants.length > SHOWN_AT_FIRST && (
    <Button size="sm" onClick={() => setAll(true)}>
      Show all {formatCount(variants.length)}
    </Button>
  );
  return (
    <Section title="Variants" description="Each proxy's own name for this query." actions={more}>
      <Table label="Variants">
        <thead>
          <tr>
            <Th>Engine</Th>
            <Th>Digest</Th>
            <Th className="max-sm:hidden">Account</Th>
            <Th className="max-sm:hidden">Text</Th>
          </tr>
        </thead>
        <tbody>
          {variants.slice(0, all ? undefined : SHOWN_AT_FIRST).map(({ engine, digest, account, text, prepared }) => (
            <tr key={`${engine} ${digest} ${account}`}>
              <Td className="whitespace-nowrap">
                {options.find((option) => option.engine === engine)?.product ?? engine}
                {prepared && <Badge className="ml-2">Prepared</Badge>}
              </Td>
              <Td className="font-mono text-xs text-muted">{digest}</Td>
              <Td className="max-w-40 truncate max-sm:hidden">{account || DASH}</Td>
              <Td className="w-full max-w-0 max-sm:hidden">
                <Sql text={text} />
              </Td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Section>
  );
}
