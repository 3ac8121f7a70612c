"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useMe } from "#shell/me.ts";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Badge } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { confirm } from "#ui/confirm.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Facts, Section } from "#ui/page.tsx";
import { CallProblem } from "#ui/problem.tsx";
import { Loaded } from "#ui/states.tsx";
import { toast } from "#ui/toast.tsx";
import { Outbox } from "./outbox.tsx";
import { Webhooks } from "./webhooks.tsx";

export function Mail(): ReactNode {
  const settings = useQuery(useTRPC().alerts.mail.get.queryOptions());
  return (
    <Loaded query={settings}>
      {({ current }) => (
        <>
          <Section
            title="Mail server"
            description="Sends alerts, invitations and password resets."
            actions={
              <Badge dot tone={current ? "good" : "warn"}>
                {current ? "Set" : "Not set"}
              </Badge>
            }
          >
            <ServerForm key={JSON.stringify(current)} current={current} />
          </Section>
          <Webhooks />
          <Outbox />
        </>
      )}
    </Loaded>
  );
}

function ServerForm({ current }: Outputs["alerts"]["mail"]["get"]): ReactNode {
  const { mail } = useTRPC().alerts;
  const { email } = useMe();

  const meta = { inline: true };
  const save = useMutation(mail.set.mutationOptions({ meta, onSuccess: () => toast({ title: "Mail server saved" }) }));
  const test = useMutation(
    mail.test.mutationOptions({ meta, onSuccess: () => toast({ title: `Test sent to ${email}` }) }),
  );
  const remove = (): void =>
    confirm({
      title: "Remove this mail server?",
      description: "Mail then goes through SMTP_URL, or waits if that is not set.",
      action: "Remove",
      run: () => trpcClient.alerts.mail.remove.mutate(),
    });
  return (
    <div className="card divide-y">
      {current && (
        <div className="flex flex-col gap-3 p-4">
          <div className="flex flex-wrap items-start justify-between gap-3">
            <Facts
              items={[
                ["Server", <code key="server">{current.server}</code>],
                ["From", current.from],
                ["Set by", current.source === "settings" ? "This page" : "SMTP_URL and SMTP_FROM"],
              ]}
            />
            <div className="flex gap-2">
              {current.source === "settings" && <Button onClick={remove}>Remove</Button>}
              <Button busy={test.isPending} onClick={() => test.mutate({})}>
                Send test
              </Button>
            </div>
          </div>
          <CallProblem error={test.error} />
        </div>
      )}
      <Form className="p-4" onSubmit={(text) => save.mutate({ url: text("url"), from: text("from") })}>
        <div className="grid gap-4 sm:grid-cols-2">
          <Field
            label={current ? "New server address" : "Server address"}
            hint="Use smtps:// for port 465. It is stored encrypted."
          >
            <Input name="url" placeholder="smtp://user:password@mail.example.com:587" required />
          </Field>
          <Field label="From">
            <Input name="from" defaultValue={current?.from} placeholder="Cachedeck <alerts@example.com>" required />
          </Field>
        </div>
        <CallProblem error={save.error} />
        <Button type="submit" variant="primary" className="self-end" busy={save.isPending}>
          Save
        </Button>
      </Form>
    </div>
  );
}
