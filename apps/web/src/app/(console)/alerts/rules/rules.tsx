"use client";
import { describeCondition } from "@cachedeck/core/alerts/rule";
import { formatDuration } from "@cachedeck/core/time/duration";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, SlidersHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCan } from "#shell/me.ts";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import { Badge } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { confirm } from "#ui/confirm.tsx";
import { Clipped, type Column, DataTable, FILL } from "#ui/data-table.tsx";
import { Dialog } from "#ui/dialog.tsx";
import { MenuItem, MoreMenu } from "#ui/menu.tsx";
import { Section } from "#ui/page.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { ScopeLabel } from "../scope.tsx";
import { type Rule, RuleForm } from "./rule-form.tsx";

const BUILT_IN: [name: string, when: string][] = [
  [
    "Hit ratio drops",
    "A cache loses half of its usual hits for 20 seconds, or 12 points for 2 minutes, beyond what thin traffic or expiry explains.",
  ],
  ["Node down", "A proxy or backend cannot be reached for 10 seconds."],
  ["Cache withdrawn", "A live cache turns unsafe, or a pending edit keeps it from being withdrawn."],
  ["Drift", "A node holds something other than what is wanted, and it is not repaired."],
  ["Replication stopped", "Readyset stops following writes under a deep cache."],
];

const COLUMNS: Column<Rule>[] = [
  {
    title: "Name",
    className: "py-2 font-medium wrap-anywhere sm:min-w-52",
    cell: ({ name, enabled }) => (
      <>
        {name} {!enabled && <Badge>Off</Badge>}
      </>
    ),
  },
  { title: "Fires when", className: "py-2 max-md:w-1/2 md:whitespace-nowrap", cell: describeCondition },
  {
    title: "Covers",
    from: "md",
    className: FILL,
    cell: ({ cluster, sql }) => <ScopeLabel cluster={cluster} sql={sql} whole="Every cache" />,
  },
  {
    title: "Goes to",
    from: "lg",
    className: "max-w-56 text-muted",
    cell: ({ recipients }) => <Clipped text={recipients.join(", ") || "The admins"} />,
  },
];

export function Rules(): ReactNode {
  const rules = useQuery(useTRPC().alerts.rules.list.queryOptions());
  const canAct = useCan("operator");
  const [editing, setEditing] = useState<Rule | "new" | null>(null);
  const add = (
    <Button variant="primary" onClick={() => setEditing("new")}>
      <Plus />
      Add rule
    </Button>
  );
  return (
    <>
      <Section
        title="Your rules"
        description="Limits of your own, checked each minute on every cache that they cover."
        actions={canAct && add}
      >
        <Loaded query={rules}>
          {({ items }) =>
            items.length === 0 ? (
              <Empty icon={SlidersHorizontal} title="No rules of your own">
                Add one to hold a cache to a hit ratio, a p95 or a CPU cost.
              </Empty>
            ) : (
              <DataTable
                label="Your rules"
                rows={items}
                rowKey={({ name }) => name}
                columns={COLUMNS}
                actions={canAct && ((rule) => <RuleMenu rule={rule} onEdit={() => setEditing(rule)} />)}
              />
            )
          }
        </Loaded>
      </Section>
      <Section title="Always on" description="These go to the admins and to every webhook.">
        <DataTable
          label="Built-in alerts"
          rows={BUILT_IN}
          rowKey={([name]) => name}
          columns={[
            { title: "Name", className: "font-medium sm:min-w-52", cell: ([name]) => name },
            { title: "Fires when", className: "w-full py-2 text-muted", cell: ([, when]) => when },
          ]}
        />
      </Section>
      {editing && (
        <Dialog wide onClose={() => setEditing(null)} title={editing === "new" ? "Add a rule" : `Edit ${editing.name}`}>
          <RuleForm
            rule={editing === "new" ? null : editing}
            takenNames={rules.data?.items.map(({ name }) => name) ?? []}
            onDone={() => setEditing(null)}
          />
        </Dialog>
      )}
    </>
  );
}

function RuleMenu({ rule, onEdit }: { rule: Rule; onEdit: () => void }): ReactNode {
  const { name, cluster, queryId, forMs, enabled } = rule;
  const save = useMutation(useTRPC().alerts.rules.set.mutationOptions());
  const toggle = (): void =>
    save.mutate({
      ...rule,
      for: formatDuration(forMs),
      cluster: cluster ?? undefined,
      queryId: queryId ?? undefined,
      enabled: !enabled,
    });
  const remove = (): void =>
    confirm({
      title: `Remove ${name}?`,
      description: "Its firing alerts end with no message. Its past ones stay in the history.",
      action: "Remove",
      run: () => trpcClient.alerts.rules.remove.mutate({ name }),
    });
  return (
    <MoreMenu label={`Actions for ${name}`}>
      <MenuItem onClick={onEdit}>Edit…</MenuItem>
      <MenuItem onClick={toggle}>{enabled ? "Turn off" : "Turn on"}</MenuItem>
      <MenuItem danger onClick={remove}>
        Remove…
      </MenuItem>
    </MoreMenu>
  );
}
