"use client";
import type { ReactNode } from "react";
import { useAuthCall } from "#shell/session.ts";
import { Button } from "#ui/button.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { CallProblem } from "#ui/problem.tsx";
import { BACK_TO_SIGN_IN, Door } from "../door.tsx";

export function ForgotForm(): ReactNode {
  const ask = useAuthCall("forgot-password");
  if (ask.isSuccess) {
    const description = "If that address has a password here, a link to choose a new one is on its way.";
    return <Door title="Check your mail" description={description} aside={BACK_TO_SIGN_IN} />;
  }
  return (
    <Door title="Reset your password" description="You will get a link that works once." aside={BACK_TO_SIGN_IN}>
      <Form onSubmit={(text) => ask.mutate({ email: text("email") })}>
        <Field label="Email">
          <Input name="email" type="email" autoComplete="username" required autoFocus />
        </Field>
        <CallProblem error={ask.error} />
        <Button type="submit" variant="primary" busy={ask.isPending}>
          Send the link
        </Button>
      </Form>
    </Door>
  );
}
