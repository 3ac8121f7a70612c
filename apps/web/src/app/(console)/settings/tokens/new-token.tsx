"use client";
import { hasRole, type Role } from "@cachedeck/core/access/role";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useMe } from "#shell/me.ts";
import { useTRPC } from "#trpc/client.tsx";
import { CodeBlock } from "#ui/code.tsx";
import { DialogActions, DialogSubmit } from "#ui/dialog.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Select } from "#ui/select.tsx";
import { ROLE_HINTS, ROLE_OPTIONS } from "../roles.ts";

const LIFETIMES = [
  { value: "7d", label: "In 7 days" },
  { value: "30d", label: "In 30 days" },
  { value: "90d", label: "In 90 days" },
  { value: "1y", label: "In a year" },
  { value: "never", label: "Never" },
];

export function NewTokenForm(): ReactNode {
  const me = useMe();
  const [role, setRole] = useState<Role>("viewer");
  const [lifetime, setLifetime] = useState("90d");
  const create = useMutation(useTRPC().access.tokens.create.mutationOptions({ meta: { inline: true } }));
  if (create.data) {
    const { token } = create.data;
    return (
      <>
        <p role="status" className="text-muted">
          Copy the token now. It is not stored, so it cannot be shown again.
        </p>
        <CodeBlock label="token" code={token} />
        <p className="-mb-2 text-muted">For the command line:</p>
        <CodeBlock label="settings" code={`export CACHEDECK_URL=${location.origin}\nexport CACHEDECK_TOKEN=${token}`} />
        <DialogActions close="Done" />
      </>
    );
  }
  return (
    <Form
      onSubmit={(text) =>
        create.mutate({ name: text("name"), role, expiresIn: lifetime === "never" ? null : lifetime })
      }
    >
      <Field label="Name">
        <Input name="name" placeholder="Deploy pipeline" maxLength={100} required />
      </Field>
      <Field label="Role" hint={ROLE_HINTS[role]}>
        <Select options={ROLE_OPTIONS.filter(({ value }) => hasRole(me.role, value))} value={role} onChange={setRole} />
      </Field>
      <Field label="Expires">
        <Select options={LIFETIMES} value={lifetime} onChange={setLifetime} />
      </Field>
      <DialogSubmit call={create}>Create token</DialogSubmit>
    </Form>
  );
}
