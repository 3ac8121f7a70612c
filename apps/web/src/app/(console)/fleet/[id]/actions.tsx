"use client";
import { useMutation } from "@tanstack/react-query";
import { Ellipsis } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useCan } from "#shell/me.ts";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { Dialog, DialogActions } from "#ui/dialog.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Menu, MenuItem, MenuSeparator } from "#ui/menu.tsx";
import { CallProblem } from "#ui/problem.tsx";
import { toast } from "#ui/toast.tsx";
import { InstrumentFields, readTls, TlsFields } from "../connection-fields.tsx";
import type { NodeInfo } from "../health.tsx";
import { RemovalForm } from "../removal-form.tsx";

type Open = "edit" | "flush" | "remove";

export function NodeActions({
  node,
  writable,
  fleetHref,
}: {
  node: NodeInfo;
  writable: boolean;
  fleetHref: string;
}): ReactNode {
  const trpc = useTRPC();
  const router = useRouter();
  const [open, setOpen] = useState<Open | null>(null);
  const { id, name } = node;
  const canManage = useCan("admin") && node.poolId === null;
  const canFlush = writable && node.profile?.flushable;
  const meta = { inline: true };
  const removal = useMutation(
    trpc.fleet.removeNode.mutationOptions({ meta, onSuccess: () => router.replace(fleetHref) }),
  );
  const flush = useMutation(trpc.fleet.flushNode.mutationOptions({ meta, onSuccess: () => done(`${name} flushed`) }));

  function done(title: string): void {
    setOpen(null);
    toast({ title });
  }
  const dialog = (which: Open): { open: boolean; onOpenChange: () => void } => ({
    open: open === which,
    onOpenChange: () => setOpen(null),
  });

  if (!canManage && !canFlush) return null;
  const trigger = (
    <Button icon aria-label="Node actions">
      <Ellipsis />
    </Button>
  );
  return (
    <>
      <Menu trigger={trigger}>
        {canFlush && <MenuItem onClick={() => setOpen("flush")}>Flush every cached result</MenuItem>}
        {canManage && (
          <>
            <MenuItem onClick={() => setOpen("edit")}>Edit connection</MenuItem>
            <MenuSeparator />
            <MenuItem danger onClick={() => setOpen("remove")}>
              Remove node
            </MenuItem>
          </>
        )}
      </Menu>
      <Dialog
        title={`Connection to ${name}`}
        description="The change is tested before it is saved."
        {...dialog("edit")}
      >
        <ConnectionForm node={node} onSaved={() => done("Connection saved")} />
      </Dialog>
      <Dialog
        title={`Flush ${name}?`}
        description="Every cached result on this node is discarded, other people's too. The database takes the full load until they refill."
        {...dialog("flush")}
      >
        <CallProblem error={flush.error} />
        <DialogActions>
          <Button variant="danger" busy={flush.isPending} onClick={() => flush.mutate({ id })}>
            Flush
          </Button>
        </DialogActions>
      </Dialog>
      <Dialog title={`Remove ${name}?`} description="The history of its queries stays." {...dialog("remove")}>
        <RemovalForm
          name={name}
          mayHoldCaches={node.isPool || Boolean(node.profile?.traits)}
          removal={removal}
          onRemove={(caches) => removal.mutate({ id, caches })}
        />
      </Dialog>
    </>
  );
}

function ConnectionForm({ node, onSaved }: { node: NodeInfo; onSaved: () => void }): ReactNode {
  const { id, enableCpuTiming, enableSampling } = node;
  const [instruments, setInstruments] = useState({ enableCpuTiming, enableSampling });
  const save = useMutation(useTRPC().fleet.updateNode.mutationOptions({ meta: { inline: true }, onSuccess: onSaved }));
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
      <CallProblem error={save.error} />
      <DialogActions>
        <Button type="submit" variant="primary" busy={save.isPending}>
          Test and save
        </Button>
      </DialogActions>
    </Form>
  );
}
