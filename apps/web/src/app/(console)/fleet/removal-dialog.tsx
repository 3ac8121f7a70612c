"use client";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Dialog, DialogSubmit } from "#ui/dialog.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Select } from "#ui/select.tsx";

type Choice = "remove" | "leave";

const CHOICES: { value: Choice; label: string }[] = [
  { value: "remove", label: "Take them off first" },
  { value: "leave", label: "Leave them running, unwatched" },
];

interface RemovalDialogProps {
  name: string;
  description: string;
  mayHoldCaches: boolean;
  remove: (caches: Choice) => Promise<unknown>;
  onClose: () => void;
}

/** Asks what happens to the caches on a node or cluster that is about to be removed. */
export function RemovalDialog({ name, description, mayHoldCaches, remove, onClose }: RemovalDialogProps): ReactNode {
  const removal = useMutation({ mutationFn: remove, meta: { inline: true }, onSuccess: onClose });
  const [caches, setCaches] = useState<Choice>("remove");
  const [typed, setTyped] = useState("");
  return (
    <Dialog title={`Remove ${name}?`} description={description} onClose={onClose}>
      <Form onSubmit={() => removal.mutate(caches)}>
        {mayHoldCaches && (
          <Field label="Its caches">
            <Select className="w-full" options={CHOICES} value={caches} onChange={setCaches} />
          </Field>
        )}
        <Field label={`Type ${name} to confirm`}>
          <Input value={typed} onChange={(event) => setTyped(event.target.value)} />
        </Field>
        <DialogSubmit call={removal} variant="danger" disabled={typed.trim() !== name}>
          Remove
        </DialogSubmit>
      </Form>
    </Dialog>
  );
}
