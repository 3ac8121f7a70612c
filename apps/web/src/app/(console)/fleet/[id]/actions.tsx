"use client";
import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useCan } from "#shell/me.ts";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import { confirm } from "#ui/confirm.tsx";
import { Dialog, DialogSubmit } from "#ui/dialog.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { MenuItem, MenuSeparator, MoreMenu } from "#ui/menu.tsx";
import { toast } from "#ui/toast.tsx";
import { InstrumentFields, readTls, TlsFields } from "../connection-fields.tsx";
import type { NodeInfo } from "../health.tsx";
import { RemovalDialog } from "../removal-dialog.tsx";

export function NodeActions({
  node,
  writable,
  fleetHref,
}: {
  node: NodeInfo;
  writable: boolean;
  fleetHref: string;
}): ReactNode {
  const router = useRouter();
  const [open, setOpen] = useState<"edit" | "remove" | null>(null);
  const { id, name } = node;
  const canManage = useCan("admin") && node.poolId === null;
  const canFlush = writable && node.profile?.flushable;
  const close = (): void => setOpen(null);
  const flush = (): void =>
    confirm({
      title: `Flush ${name}?`,
      description:
        "Every cached result on this node is discarded, other people's too. The database takes the full load until they refill.",
      action: "Flush",
      run: () => trpcClient.fleet.flushNode.mutate({ id }),
      done: `${name} flushed`,
    });
  if (!canManage && !canFlush) return null;
  return (
    <>
      <MoreMenu inHeader label="Node actions">
        {canFlush && <MenuItem onClick={flush}>Flush every cached result</MenuItem>}
        {canManage && (
          <>
            <MenuItem onClick={() => setOpen("edit")}>Edit connection</MenuItem>
            <MenuSeparator />
            <MenuItem danger onClick={() => setOpen("remove")}>
              Remove node
            </MenuItem>
          </>
        )}
      </MoreMenu>
      {open === "edit" && (
        <Dialog title={`Connection to ${name}`} description="The change is tested before it is saved." onClose={close}>
          <ConnectionForm node={node} onDone={close} />
        </Dialog>
      )}
      {open === "remove" && (
        <RemovalDialog
          name={name}
          description="The history of its queries stays."
          mayHoldCaches={node.isPool || Boolean(node.profile?.traits)}
          remove={(caches) => trpcClient.fleet.removeNode.mutate({ id, caches }).then(() => router.replace(fleetHref))}
          onClose={close}
        />
      )}
    </>
  );
}

function ConnectionForm({ node, onDone }: { node: NodeInfo; onDone: () => void }): ReactNode {
  const { id, enableCpuTiming, enableSampling } = node;
  const [instruments, setInstruments] = useState({ enableCpuTiming, enableSampling });
  const save = useMutation(
    useTRPC().fleet.updateNode.mutationOptions({
      meta: { inline: true },
      onSuccess() {
        toast({ title: "Connection saved" });
        onDone();
      },
    }),
  );
  return (
    <Form
      onSubmit={(text) =>
        save.mutate({
          id,
          user: text("user") || undefined,
          password: text("password") || undefined,
          tls: readTls(text),
          ...instruments,
        })
      }
    >
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="User">
          <Input name="user" placeholder="Unchanged" />
        </Field>
        <Field label="Password">
          <Input name="password" type="password" autoComplete="new-password" placeholder="Unchanged" />
        </Field>
      </div>
      <TlsFields editing />
      {node.profile?.traits === null && <InstrumentFields value={instruments} onChange={setInstruments} />}
      <DialogSubmit call={save}>Test and save</DialogSubmit>
    </Form>
  );
}
