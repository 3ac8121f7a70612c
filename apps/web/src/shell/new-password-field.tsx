import { PASSWORD_LENGTH } from "@cachedeck/core/access/password";
import type { ReactNode } from "react";
import { Field, Input } from "#ui/field.tsx";

export function NewPasswordField({ label }: { label: string }): ReactNode {
  return (
    <Field label={label} hint={`At least ${PASSWORD_LENGTH.min} characters.`}>
      <Input name="password" type="password" autoComplete="new-password" minLength={PASSWORD_LENGTH.min} required />
    </Field>
  );
}
