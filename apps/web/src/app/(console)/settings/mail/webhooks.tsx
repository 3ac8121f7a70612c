"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { Confirm } from "#ui/confirm.tsx";
import { Dialog, DialogActions } from "#ui/dialog.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Section } from "#ui/page.tsx";
import { CallProblem } from "#ui/problem.tsx";
import { Loaded } from "#ui/states.tsx";
import { toast } from "#ui/toast.tsx";

export function Webhooks(): ReactNode {
  const webhooks = useQuery(useTRPC().alerts.webhooks.list.queryOptions());
  const [adding, setAdding] = useState(false);
  const trigger = (
    <Button>
      <Plus />
      Add webhook
    </Button>
  );
  const add = (
    <Dialog title="Add a webhook" trigger={trigger} open={adding} onOpenChange={setAdding}>
      <WebhookForm onDone={() => setAdding(false)} />
    </Dialog>
  );
  return (
    <Section
      title="Webhooks"
      description="Each gets every alert, in the format of Slack's incoming webhooks."
      actions={add}
    >
      <Loaded query={webhooks}>
        {({ items }) => (
          <ul className="card divide-y">
            {items.length === 0 && <li className="px-4 py-3 text-muted">No webhooks yet.</li>}
            {items.map((webhook) => (
              <WebhookRow key={webhook.name} {...webhook} />
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

function WebhookRow({ name, origin }: { name: string; origin: string }): ReactNode {
  const { webhooks } = useTRPC().alerts;
  const [removing, setRemoving] = useState(false);
  const test = useMutation(
    webhooks.test.mutationOptions({ onSuccess: () => toast({ title: `Test sent to ${name}` }) }),
  );
  const remove = useMutation(webhooks.remove.mutationOptions());
  return (
    <li className="flex items-center gap-2 px-4 py-2">
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">{name}</p>
        <code className="block truncate text-xs text-faint">{origin}/…</code>
      </div>
      <Button size="sm" aria-label={`Send test to ${name}`} busy={test.isPending} onClick={() => test.mutate({ name })}>
        Send test
      </Button>
      <Button size="sm" aria-label={`Remove ${name}`} onClick={() => setRemoving(true)}>
        Remove
      </Button>
      {removing && (
        <Confirm
          title={`Remove ${name}?`}
          action="Remove"
          onConfirm={() => remove.mutate({ name })}
          onClose={() => setRemoving(false)}
        >
          Its address is forgotten, and messages waiting for it are dropped.
        </Confirm>
      )}
    </li>
  );
}

function WebhookForm({ onDone }: { onDone: () => void }): ReactNode {
  const save = useMutation(
    useTRPC().alerts.webhooks.set.mutationOptions({ meta: { inline: true }, onSuccess: onDone }),
  );
  return (
    <Form onSubmit={(text) => save.mutate({ name: text("name"), url: text("url") })}>
      <Field label="Name" hint="A name already in use gets the new address.">
        <Input name="name" placeholder="Database on-call" required />
      </Field>
      <Field label="Address" hint="Stored encrypted, and not shown again.">
        <Input name="url" type="url" placeholder="https://hooks.slack.com/services/…" required />
      </Field>
      <CallProblem error={save.error} />
      <DialogActions>
        <Button type="submit" variant="primary" busy={save.isPending}>
          Add webhook
        </Button>
      </DialogActions>
    </Form>
  );
}
