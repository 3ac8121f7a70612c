"use client";
import { type ReactNode, useState } from "react";
import { Button } from "#ui/button.tsx";
import { DialogActions } from "#ui/dialog.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { type CallError, CallProblem } from "#ui/problem.tsx";
import { Select } from "#ui/select.tsx";

type Choice = "remove" | "leave";

const CHOICES: { value: Choice; label: string }[] = [
  { value: "remove", label: "Take them off first" },
  { value: "leave", label: "Leave them running, unwatched" },
];

interface RemovalFormProps {
  name: string;
  mayHoldCaches: boolean;
  removal: { isPending: boolean; error: CallError | null };
  onRemove: (caches: Choice) => void;
}

/** Asks what happens to the caches on a node or cluster that is about to be removed. */
export function RemovalForm({ name, mayHoldCaches, removal, onRemove }: RemovalFormProps): ReactNode {
  const [caches, setCaches] = useState<Choice>("remove");
  const [typed, setTyped] = useState("");
  return (
    <Form onSubmit={() => onRemove(caches)}>
      {mayHoldCaches && (
        <Field label="Its caches">
          <Select className="w-full" options={CHOICES} value={caches} onChange={setCaches} />
        </Field>
      )}
      <Field label={`Type ${name} to confirm`}>
        <Input value={typed} onChange={(event) => setTyped(event.target.value)} />
      </Field>
      <CallProblem error={removal.error} />
      <DialogActions>
        <Button type="submit" variant="danger" busy={removal.isPending} disabled={typed.trim() !== name}>
          Remove
        </Button>
      </DialogActions>
    </Form>
  );
}
