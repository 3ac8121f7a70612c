"use client";
import type { Role } from "@cachedeck/core/access/role";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { CodeBlock } from "#ui/code.tsx";
import { Dialog, DialogActions, DialogSubmit } from "#ui/dialog.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Select } from "#ui/select.tsx";
import { ROLE_HINTS, ROLE_OPTIONS } from "../roles.ts";

type Link = Outputs["access"]["people"]["invite"];

export function InviteForm(): ReactNode {
  const [role, setRole] = useState<Role>("viewer");
  const invite = useMutation(useTRPC().access.people.invite.mutationOptions({ meta: { inline: true } }));
  if (invite.isSuccess) return <LinkToPassOn email={invite.variables.email} link={invite.data} />;
  return (
    <Form onSubmit={(text) => invite.mutate({ email: text("email"), role })}>
      <Field label="Email">
        <Input name="email" type="email" required />
      </Field>
      <Field label="Role" hint={ROLE_HINTS[role]}>
        <Select options={ROLE_OPTIONS} value={role} onChange={setRole} />
      </Field>
      <DialogSubmit call={invite}>Invite</DialogSubmit>
    </Form>
  );
}

interface LinkDialogProps {
  title: string;
  email: string;
  link: Link | undefined;
  onClose: () => void;
}

export function LinkDialog({ title, email, link, onClose }: LinkDialogProps): ReactNode {
  return (
    link && (
      <Dialog onClose={onClose} title={title}>
        <LinkToPassOn email={email} link={link} />
      </Dialog>
    )
  );
}

function LinkToPassOn({ email, link }: { email: string; link: Link }): ReactNode {
  return (
    <>
      <p role="status" className="text-muted wrap-anywhere">
        {link.mailed
          ? `This link is being mailed to ${email}.`
          : `No mail server is set up, so pass this link to ${email} yourself.`}{" "}
        It works once, and expires <Time at={link.expiresAt} />.
      </p>
      <CodeBlock label="link" code={link.url} />
      <DialogActions close="Done" />
    </>
  );
}
