import { ruleFields } from "@cachedeck/core/alerts/rule";
import type { RuleEntry } from "@cachedeck/core/manifest/format";
import { resolveName } from "@cachedeck/core/manifest/names";
import { diffFields, writeRule } from "@cachedeck/core/manifest/write";
import { formatDuration } from "@cachedeck/core/time/duration";
import type { AlertRule } from "@cachedeck/db/generated/client";
import { alertsRouter } from "../alerts/router.ts";
import type { Draft } from "./draft.ts";
import type { Target } from "./target.ts";

/**
 * Rule names are unique across clusters. A file that came from another cluster must not take that cluster's rule,
 * so there the name gets this cluster's after it.
 */
function nameWithin(typed: string, target: Target | null, stored: readonly AlertRule[]): string {
  const names = stored.map((rule) => rule.name);
  const plain = resolveName(typed, names);
  const qualified = resolveName(`${typed} (${target?.name ?? "all clusters"})`, names);
  const holder = stored.find(({ name }) => name === plain);
  if (holder) return holder.clusterId === (target?.clusterId ?? null) ? plain : qualified;
  return names.includes(qualified) ? qualified : plain;
}

/** With no target, the rules that apply to every cluster. */
export async function planRules(
  draft: Draft,
  target: Target | null,
  entries: RuleEntry[],
  stored: AlertRule[],
): Promise<void> {
  const cluster = target?.name ?? null;
  const sqlOf = (queryId: number | null | undefined): object => {
    const query = target?.queries.find(({ id }) => id === queryId);
    return { sql: query?.text, schema: query?.schema };
  };

  for (const [index, { sql, schema, ...entry }] of entries.entries()) {
    const place = [...(target?.place ?? []), "alerts", index];
    await draft.attempt(place, () => {
      const name = nameWithin(entry.name, target, stored);
      draft.claim(place, "alert", name);
      if (sql !== undefined && !target)
        return draft.refuse([...place, "sql"], "A rule for one query belongs under its cluster.");
      if (sql === undefined && schema !== undefined)
        return draft.refuse([...place, "schema"], "schema needs sql beside it.");
      const queryId = sql === undefined ? undefined : target?.findQuery(sql, schema).id;
      const current = stored.find((rule) => rule.name === name);
      const fields = diffFields(current ? { ...sqlOf(current.queryId), ...writeRule(current) } : {}, {
        ...sqlOf(queryId),
        ...writeRule({ ...entry, forMs: entry.for }),
      });
      if (fields.length === 0) return;
      const input = { ...entry, name, for: formatDuration(entry.for), cluster: target?.name, queryId };
      const tooLong = ruleFields.shape.name.safeParse(name).error;
      if (tooLong)
        return draft.refuse([...place, "name"], `Another cluster has a rule named ${entry.name}. Choose another name.`);
      draft.steps.push({
        action: current ? "change" : "create",
        subject: "alert",
        cluster,
        name,
        fields,
        run: (context) => alertsRouter.createCaller(context).rules.set(input),
      });
    });
  }

  for (const { name } of stored.filter(({ clusterId }) => clusterId === (target?.clusterId ?? null))) {
    draft.prune(name, {
      subject: "alert",
      cluster,
      name,
      run: (context) => alertsRouter.createCaller(context).rules.remove({ name }),
    });
  }
}
