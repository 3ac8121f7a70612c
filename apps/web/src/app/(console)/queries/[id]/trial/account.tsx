"use client";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { Dialog, DialogActions } from "#ui/dialog.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { CallProblem } from "#ui/problem.tsx";
import { SqlBlock } from "#ui/sql-block.tsx";

interface AccountProps {
  cluster: string;
  schema: string;
  account: string | null;
}

function grantsFor(schema: string): string {
  const scope = schema ? `\`${schema.replaceAll("`", "``")}\`` : "<schema>";
  return `CREATE USER cachedeck_trial IDENTIFIED BY <password in quotes>;\nGRANT SELECT, SHOW VIEW ON ${scope}.* TO cachedeck_trial;`;
}

function AccountForm({ cluster, account, onDone }: AccountProps & { onDone: () => void }): ReactNode {
  const { trials } = useTRPC();

  const options = { meta: { inline: true }, onSuccess: onDone };
  const save = useMutation(trials.setAccount.mutationOptions(options));
  const remove = useMutation(trials.removeAccount.mutationOptions(options));
  return (
    <Form onSubmit={(text) => save.mutate({ name: cluster, user: text("user"), password: text("password") })}>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="User">
          <Input name="user" required defaultValue={account ?? "cachedeck_trial"} />
        </Field>
        <Field label="Password">
          <Input name="password" type="password" autoComplete="new-password" />
        </Field>
      </div>
      <CallProblem error={save.error ?? remove.error} />
      <DialogActions>
        {account && (
          <Button busy={remove.isPending} onClick={() => remove.mutate({ name: cluster })}>
            Turn trials off
          </Button>
        )}
        <Button type="submit" variant="primary" busy={save.isPending}>
          Test and save
        </Button>
      </DialogActions>
    </Form>
  );
}

export function AccountButton(props: AccountProps): ReactNode {
  const { cluster, schema, account } = props;
  return (
    <Dialog
      wide
      title={`Trial account for ${cluster}`}
      description="It must be able only to read, and no application may use it. Add it to ProxySQL's mysql_users and Readyset's --allowed-users too, for the cached case."
      trigger={<Button size="sm">{account ? "Change account" : "Set account"}</Button>}
    >
      {(close) => (
        <>
          <SqlBlock text={grantsFor(schema)} />
          <AccountForm {...props} onDone={close} />
        </>
      )}
    </Dialog>
  );
}
