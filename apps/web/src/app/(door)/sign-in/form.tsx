"use client";
import type { ReactNode } from "react";
import { useAuthCall } from "#shell/session.ts";
import { Button } from "#ui/button.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { CallProblem } from "#ui/problem.tsx";

export function SignInForm({ next }: { next: string }): ReactNode {
  const signIn = useAuthCall("sign-in/email", () => location.replace(next));
  return (
    <Form onSubmit={(text) => signIn.mutate({ email: text("email"), password: text("password") })}>
      <Field label="Email">
        <Input name="email" type="email" autoComplete="username" required autoFocus />
      </Field>
      <Field label="Password">
        <Input name="password" type="password" autoComplete="current-password" required />
      </Field>
      <CallProblem error={signIn.error} />
      <Button type="submit" variant="primary" busy={signIn.isPending || signIn.isSuccess}>
        Sign in
      </Button>
    </Form>
  );
}
