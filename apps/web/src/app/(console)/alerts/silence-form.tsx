"use client";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "#trpc/client.tsx";
import { DialogSubmit } from "#ui/dialog.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Select } from "#ui/select.tsx";
import { toast } from "#ui/toast.tsx";
import { type Scope, ScopeFields } from "./scope.tsx";

interface Subject {
  cluster: string;
  queryId: number | null;
  nodeId: number | null;
}

/** With a `subject`, for that alert's cache, node or cluster. Without one, for whatever is chosen. */
export function SilenceForm({ subject, onDone }: { subject?: Subject; onDone: () => void }): ReactNode {
  const [chosen, setChosen] = useState<Scope>({});
  const [reach, setReach] = useState<"own" | "cluster">("own");
  const create = useMutation(
    useTRPC().alerts.silences.create.mutationOptions({
      meta: { inline: true },
      onSuccess(): void {
        toast({ title: "Silenced", description: "Its alerts stay on screen, and send no messages." });
        onDone();
      },
    }),
  );
  const own = reach === "own" && { queryId: subject?.queryId ?? undefined, nodeId: subject?.nodeId ?? undefined };
  const scope = subject ? { cluster: subject.cluster, ...own } : chosen;
  return (
    <Form onSubmit={(text) => create.mutate({ ...scope, for: text("for"), reason: text("reason") })}>
      {subject ? (
        <Field label="Silence">
          <Select
            className="w-full"
            options={[
              { value: "own", label: subject.queryId === null ? "Alerts about this node" : "Alerts about this cache" },
              { value: "cluster", label: `Every alert in ${subject.cluster}` },
            ]}
            value={reach}
            onChange={setReach}
          />
        </Field>
      ) : (
        <ScopeFields scope={chosen} onChange={setChosen} />
      )}
      <div className="grid gap-4 sm:grid-cols-3">
        <Field label="For" hint="Such as 30m or 2d.">
          <Input name="for" defaultValue="2h" required />
        </Field>
        <Field label="Reason" hint="Optional. Your team sees it." className="sm:col-span-2">
          <Input name="reason" maxLength={200} />
        </Field>
      </div>
      <DialogSubmit call={create}>Silence</DialogSubmit>
    </Form>
  );
}
