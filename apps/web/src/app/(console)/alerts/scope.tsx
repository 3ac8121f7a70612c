"use client";
import { clip } from "@cachedeck/core/words";
import { skipToken, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useCluster } from "#shell/cluster.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { choicesOf } from "#ui/choice.ts";
import { Field } from "#ui/field.tsx";
import { Select } from "#ui/select.tsx";
import { Sql } from "#ui/sql.tsx";

export interface Scope {
  cluster?: string | undefined;
  queryId?: number | undefined;
}

export function ScopeFields({ scope, onChange }: { scope: Scope; onChange: (scope: Scope) => void }): ReactNode {
  const { cluster, queryId } = scope;
  const { clusters } = useCluster();
  const caches = useQuery(useTRPC().caches.list.queryOptions(cluster ? { name: cluster } : skipToken));
  const choices = caches.data?.items.map(({ id, text }) => ({ value: String(id), label: clip(text, 90) })) ?? [];
  if (queryId && !choices.some(({ value }) => value === String(queryId))) {
    choices.push({ value: String(queryId), label: `Query ${queryId}` });
  }
  return (
    <div className="grid gap-4 sm:grid-cols-3">
      <Field label="Cluster">
        <Select
          className="w-full"
          options={[{ value: "", label: "Every cluster" }, ...choicesOf(clusters.map(({ name }) => name))]}
          value={cluster ?? ""}
          onChange={(name) => onChange({ cluster: name || undefined })}
        />
      </Field>
      <Field label="Cache" className="sm:col-span-2">
        <Select
          className="w-full"
          disabled={!cluster}
          options={[{ value: "", label: "Every cache" }, ...choices]}
          value={String(queryId ?? "")}
          onChange={(id) => onChange({ cluster, queryId: Number(id) || undefined })}
        />
      </Field>
    </div>
  );
}

/** For a table cell. `whole` is the word for everything in a cluster. */
export function ScopeLabel(props: { cluster: string | null; sql: string | null; whole: string }): ReactNode {
  const { cluster, sql, whole } = props;
  if (sql) return <Sql text={sql} />;
  return <span className="block truncate">{cluster ? `${whole} in ${cluster}` : `${whole}, in every cluster`}</span>;
}
