"use client";
import { describeCondition } from "@cachedeck/core/alerts/rule";
import { formatDuration } from "@cachedeck/core/time/duration";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, SlidersHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCan } from "#shell/me.ts";
import { useTRPC } from "#trpc/client.tsx";
import { Badge } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { Confirm } from "#ui/confirm.tsx";
import { Dialog } from "#ui/dialog.tsx";
import { MenuItem, RowMenu } from "#ui/menu.tsx";
import { Section } from "#ui/page.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { ScopeLabel } from "../scope.tsx";
import { type Rule, RuleForm } from "./rule-form.tsx";

const BUILT_IN = [
  [
    "Hit ratio drops",
    "A cache loses half of its usual hits for 20 seconds, or 12 points for 2 minutes, beyond what thin traffic or expiry explains.",
  ],
  ["Node down", "A proxy or backend cannot be reached for 10 seconds."],
  ["Cache withdrawn", "A live cache turns unsafe, or a pending edit keeps it from being withdrawn."],
  ["Drift", "A node holds something other than what is wanted, and it is not repaired."],
  ["Replication stopped", "Readyset stops following writes under a deep cache."],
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
              <Table label="Your rules" className="min-w-3xl">
                <thead>
                  <tr>
                    <Th>Name</Th>
                    <Th>Fires when</Th>
                    <Th>Covers</Th>
                    <Th>Goes to</Th>
                    <Th>
                      <span className="sr-only">Actions</span>
                    </Th>
                  </tr>
                </thead>
                <tbody>
                  {items.map((rule) => (
                    <RuleRow key={rule.name} rule={rule} onEdit={() => setEditing(rule)} />
                  ))}
                </tbody>
              </Table>
            )
          }
        </Loaded>
      </Section>
      <Section title="Always on" description="These go to the admins and to every webhook.">
        <Table label="Built-in alerts">
          <thead>
            <tr>
              <Th>Name</Th>
              <Th>Fires when</Th>
            </tr>
          </thead>
          <tbody>
            {BUILT_IN.map(([name, when]) => (
              <tr key={name}>
                <Td className="font-medium sm:min-w-52">{name}</Td>
                <Td className="w-full py-2 text-muted">{when}</Td>
              </tr>
            ))}
          </tbody>
        </Table>
      </Section>
      {editing && (
        <Dialog
          wide
          open
          onOpenChange={() => setEditing(null)}
          title={editing === "new" ? "Add a rule" : `Edit ${editing.name}`}
        >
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

function RuleRow({ rule, onEdit }: { rule: Rule; onEdit: () => void }): ReactNode {
  const { name, cluster, queryId, sql, recipients, enabled } = rule;
  const { rules } = useTRPC().alerts;
  const canAct = useCan("operator");
  const [removing, setRemoving] = useState(false);
  const save = useMutation(rules.set.mutationOptions());
  const remove = useMutation(rules.remove.mutationOptions());
  const toggled = {
    ...rule,
    for: formatDuration(rule.forMs),
    cluster: cluster ?? undefined,
    queryId: queryId ?? undefined,
    enabled: !enabled,
  };
  return (
    <tr>
      <Td className="max-w-72 min-w-52">
        <div className="flex items-center gap-2">
          <span className="truncate font-medium">{name}</span>
          {!enabled && <Badge>Off</Badge>}
        </div>
      </Td>
      <Td className="whitespace-nowrap">{describeCondition(rule)}</Td>
      <Td className="w-full max-w-0">
        <ScopeLabel cluster={cluster} sql={sql} whole="Every cache" />
      </Td>
      <Td className="max-w-56 truncate text-muted">{recipients.join(", ") || "The admins"}</Td>
      <Td numeric>
        {canAct && (
          <RowMenu label={`Actions for ${name}`}>
            <MenuItem onClick={onEdit}>Edit</MenuItem>
            <MenuItem onClick={() => save.mutate(toggled)}>{enabled ? "Turn off" : "Turn on"}</MenuItem>
            <MenuItem danger onClick={() => setRemoving(true)}>
              Remove
            </MenuItem>
          </RowMenu>
        )}
        {removing && (
          <Confirm
            title={`Remove ${name}?`}
            action="Remove"
            onConfirm={() => remove.mutate({ name })}
            onClose={() => setRemoving(false)}
          >
            Its firing alerts end with no message. Its past ones stay in the history.
          </Confirm>
        )}
      </Td>
    </tr>
  );
}
