"use client";
import { SearchX } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { useHref } from "#shell/cluster.tsx";
import { CodeBlock } from "#ui/code.tsx";
import { SearchInput } from "#ui/field.tsx";
import { plural } from "#ui/format.ts";
import { Link } from "#ui/link.tsx";
import { matches } from "#ui/matches.ts";
import { Section } from "#ui/page.tsx";
import { Empty } from "#ui/states.tsx";
import { curl, type Operation, OperationRow } from "./operation.tsx";

export function Reference({ operations, apiUrl }: { operations: Operation[]; apiUrl: string }): ReactNode {
  const href = useHref();
  const [search, setSearch] = useQueryState("search", { defaultValue: "" });
  const matching = operations.filter(({ method, path, summary }) => matches(`${method} ${path} ${summary}`, search));
  return (
    <>
      <div className="flex flex-col gap-3">
        <p className="max-w-2xl text-muted">
          Whatever these screens do, a script can do with an{" "}
          <Link href={href("/settings/tokens")} className="link">
            API token
          </Link>
          . Times are ISO 8601, <code>now</code> or <code>now-15m</code>. Durations need a unit, as in <code>30s</code>.
          A failed call answers with a <code>message</code> that gives the cause.
        </p>
        <CodeBlock label="command" code={curl("GET", `${apiUrl}/clusters`)} />
      </div>
      <SearchInput
        label={`Search ${plural(operations.length, "operation")}`}
        className="sm:w-72"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      {matching.length === 0 && <Empty icon={SearchX} title="No operation matches" />}
      {[...Map.groupBy(matching, ({ tags }) => tags[0] ?? "")].map(([tag, tagged]) => (
        <Section key={tag} title={tag}>
          <ul className="card divide-y overflow-hidden">
            {tagged.map((operation) => (
              <OperationRow key={operation.operationId} operation={operation} apiUrl={apiUrl} />
            ))}
          </ul>
        </Section>
      ))}
    </>
  );
}
