"use client";
import type { ReactNode } from "react";
import { useMe } from "#shell/me.ts";
import { NewPasswordField } from "#shell/new-password-field.tsx";
import { useAuthCall } from "#shell/session.ts";
import { useThemeChoice } from "#shell/theme.tsx";
import { TimeZoneField } from "#time/zone-field.tsx";
import { Button } from "#ui/button.tsx";
import { Dialog, DialogSubmit } from "#ui/dialog.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Facts, Section } from "#ui/page.tsx";
import { Segmented } from "#ui/segmented.tsx";
import { toast } from "#ui/toast.tsx";
import { ROLE_HINTS, ROLE_LABELS } from "./roles.ts";

export function Account(): ReactNode {
  const { name, email, role, hasPassword } = useMe();
  const theme = useThemeChoice();

  const changePassword = (
    <Dialog
      title="Change your password"
      description="This signs you out everywhere else."
      trigger={<Button>Change password</Button>}
    >
      {(close) => <PasswordForm onDone={close} />}
    </Dialog>
  );
  const roleText = (
    <>
      {ROLE_LABELS[role]}
      <span className="block text-xs text-faint">{ROLE_HINTS[role]}</span>
    </>
  );
  return (
    <>
      <Section title="Your account" actions={hasPassword && changePassword}>
        <div className="card p-4">
          <Facts
            items={[
              ["Name", name],
              ["Email", email],
              ["Role", roleText],
              ["Password", hasPassword ? "Set" : "None. An admin can make you a link to set one."],
            ]}
          />
        </div>
      </Section>
      <Section title="Display" description="Kept in this browser.">
        <div className="card flex flex-wrap gap-x-6 gap-y-4 p-4">
          <div className="flex flex-col gap-1.5">
            <p className="font-medium">Theme</p>
            <Segmented label="Theme" {...theme} />
          </div>
          <div className="w-64">
            <TimeZoneField />
          </div>
        </div>
      </Section>
    </>
  );
}

function PasswordForm({ onDone }: { onDone: () => void }): ReactNode {
  const change = useAuthCall("change-password", () => {
    toast({ title: "Password changed" });
    onDone();
  });
  return (
    <Form
      onSubmit={(text) =>
        change.mutate({ currentPassword: text("current"), newPassword: text("password"), revokeOtherSessions: true })
      }
    >
      <Field label="Current password">
        <Input name="current" type="password" autoComplete="current-password" required />
      </Field>
      <NewPasswordField label="New password" />
      <DialogSubmit call={change}>Change password</DialogSubmit>
    </Form>
  );
}
