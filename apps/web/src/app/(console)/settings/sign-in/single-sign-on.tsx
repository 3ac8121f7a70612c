"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Badge } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { CodeBlock } from "#ui/code.tsx";
import { confirm } from "#ui/confirm.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Section } from "#ui/page.tsx";
import { CallProblem } from "#ui/problem.tsx";
import { Loaded } from "#ui/states.tsx";
import { toast } from "#ui/toast.tsx";

export function SingleSignOn(): ReactNode {
  const settings = useQuery(useTRPC().access.oidc.get.queryOptions());
  return (
    <Loaded query={settings}>
      {(data) => (
        <Section
          title="Single sign-on"
          description="Lets people who have joined or are invited sign in through your OpenID Connect provider."
          actions={
            <Badge dot tone={data.provider ? "good" : "neutral"}>
              {data.provider ? "On" : "Off"}
            </Badge>
          }
        >
          <ProviderForm key={JSON.stringify(data.provider)} {...data} />
        </Section>
      )}
    </Loaded>
  );
}

function ProviderForm({ provider, redirectUrl }: Outputs["access"]["oidc"]["get"]): ReactNode {
  const { oidc } = useTRPC().access;

  const save = useMutation(
    oidc.set.mutationOptions({ meta: { inline: true }, onSuccess: () => toast({ title: "Single sign-on saved" }) }),
  );
  const turnOff = (): void =>
    confirm({
      title: "Turn single sign-on off?",
      description: "People without a password will need a reset link from an admin to sign in again.",
      action: "Turn off",
      run: () => trpcClient.access.oidc.remove.mutate(),
    });

  function submit(text: (name: string) => string): void {
    save.mutate({
      name: text("name"),
      issuer: text("issuer"),
      clientId: text("clientId"),
      clientSecret: text("clientSecret") || undefined,
      domains: text("domains").match(/[^\s,@]+/g) ?? [],
    });
  }

  return (
    <Form onSubmit={submit} className="card p-4">
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Provider name" hint="Shown on the sign-in button.">
          <Input name="name" defaultValue={provider?.name} placeholder="Okta" required />
        </Field>
        <Field label="Issuer">
          <Input
            name="issuer"
            type="url"
            defaultValue={provider?.issuer}
            placeholder="https://login.example.com"
            required
          />
        </Field>
        <Field label="Client ID">
          <Input name="clientId" defaultValue={provider?.clientId} required />
        </Field>
        <Field label="Client secret">
          <Input
            name="clientSecret"
            type="password"
            autoComplete="new-password"
            placeholder={provider ? "Unchanged" : ""}
            required={!provider}
          />
        </Field>
      </div>
      <Field
        label="Open domains"
        hint="Optional. Anyone with a verified address at one of these joins as a viewer, uninvited."
      >
        <Input name="domains" defaultValue={provider?.domains.join(", ")} placeholder="example.com, example.org" />
      </Field>
      <div className="flex flex-col gap-1.5">
        <p className="font-medium">Redirect address to register with the provider</p>
        <CodeBlock label="redirect address" code={redirectUrl} />
      </div>
      <CallProblem error={save.error} />
      <div className="flex justify-end gap-2">
        {provider && <Button onClick={turnOff}>Turn off</Button>}
        <Button type="submit" variant="primary" busy={save.isPending}>
          Check and save
        </Button>
      </div>
    </Form>
  );
}
