"use client";
import { type ReactNode, useEffect, useRef } from "react";
import { NewPasswordField } from "#shell/new-password-field.tsx";
import { useAuthCall } from "#shell/session.ts";
import { Button } from "#ui/button.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { CallProblem } from "#ui/problem.tsx";

function enter(): void {
  location.replace("/");
}

interface PasswordFormProps {
  secret: string;
  /** Empty when the person chooses it. */
  email: string;
  askName: boolean;
  submit: string;
}

export function PasswordForm({ secret, email, askName, submit }: PasswordFormProps): ReactNode {
  const redeem = useAuthCall("redeem-link", enter);
  return (
    <Form
      onSubmit={(text) =>
        redeem.mutate({ secret, email: text("email"), name: text("name"), password: text("password") })
      }
    >
      {askName && (
        <Field label="Name">
          <Input name="name" autoComplete="name" maxLength={100} required autoFocus />
        </Field>
      )}
      <Field label="Email">
        <Input
          name="email"
          type="email"
          autoComplete="username"
          defaultValue={email}
          readOnly={email !== ""}
          required
          className="read-only:bg-subtle read-only:text-muted"
        />
      </Field>
      <NewPasswordField label="Password" />
      <CallProblem error={redeem.error} />
      <Button type="submit" variant="primary" busy={redeem.isPending || redeem.isSuccess}>
        {submit}
      </Button>
    </Form>
  );
}

export function SignInAtOnce({ secret }: { secret: string }): ReactNode {
  const { mutate, error } = useAuthCall("redeem-link", enter);
  // React runs effects twice in development, and the link works once.
  const sent = useRef(false);
  useEffect(() => {
    if (!sent.current) mutate({ secret });
    sent.current = true;
  }, [mutate, secret]);
  return <CallProblem error={error} />;
}
