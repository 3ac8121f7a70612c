"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { confirm } from "#ui/confirm.tsx";
import { Dialog, DialogSubmit } from "#ui/dialog.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Section } from "#ui/page.tsx";
import { Loaded } from "#ui/states.tsx";
import { toast } from "#ui/toast.tsx";

export function Webhooks(): ReactNode {
  const webhooks = useQuery(useTRPC().alerts.webhooks.list.queryOptions());

  const trigger = (
    <Button>
      <Plus />
      Add webhook
    </Button>
  );
  const add = (
    <Dialog title="Add a webhook" trigger={trigger}>
      {(close) => <WebhookForm onDone={close} />}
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

  const test = useMutation(
    webhooks.test.mutationOptions({ onSuccess: () => toast({ title: `Test sent to ${name}` }) }),
  );
  const remove = (): void =>
    confirm({
      title: `Remove ${name}?`,
      description: "Its address is forgotten, and messages waiting for it are dropped.",
      action: "Remove",
      run: () => trpcClient.alerts.webhooks.remove.mutate({ name }),
    });
  return (
    <li className="flex items-center gap-2 px-4 py-2">
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">{name}</p>
        <code className="block truncate text-xs text-faint">{origin}/…</code>
      </div>
      <Button size="sm" aria-label={`Send test to ${name}`} busy={test.isPending} onClick={() => test.mutate({ name })}>
        Send test
      </Button>
      <Button size="sm" aria-label={`Remove ${name}`} onClick={remove}>
        Remove
      </Button>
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
      <DialogSubmit call={save}>Add webhook</DialogSubmit>
    </Form>
  );
}
