"use client";
import { useMutation } from "@tanstack/react-query";
import { MessageSquarePlus } from "lucide-react";
import type { ReactNode } from "react";
import { useCan } from "#shell/me.ts";
import { DateTimeInput, readDateTime } from "#time/date-time-input.tsx";
import { useTimeZone } from "#time/zone.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Popover } from "#ui/popover.tsx";
import { CallProblem } from "#ui/problem.tsx";
import { toast } from "#ui/toast.tsx";
import type { Subject } from "./history.ts";

function NoteForm({ subject, onDone }: { subject: Subject; onDone: () => void }): ReactNode {
  const { timeZone } = useTimeZone();
  const add = useMutation(
    useTRPC().history.addNote.mutationOptions({
      meta: { inline: true },
      onSuccess() {
        toast({ title: "Note added" });
        onDone();
      },
    }),
  );

  function submit(text: (name: string) => string): void {
    const at = text("at") ? new Date(readDateTime(text("at"), timeZone)).toISOString() : undefined;
    add.mutate({ ...subject, text: text("text"), at });
  }

  return (
    <Form onSubmit={submit} className="gap-3!">
      <Field label="Note" hint="It becomes a marker on the charts.">
        <Input name="text" required placeholder="Deployed release 2.4" />
      </Field>
      <Field label="When" hint="Leave it empty for now.">
        <DateTimeInput name="at" />
      </Field>
      <CallProblem error={add.error} />
      <Button type="submit" variant="primary" busy={add.isPending}>
        Save note
      </Button>
    </Form>
  );
}

export function AddNoteButton({ subject }: { subject: Subject }): ReactNode {
  const trigger = (
    <Button size="sm">
      <MessageSquarePlus className="text-faint" />
      Add note
    </Button>
  );
  return (
    useCan("operator") && (
      <Popover label="Add a note" trigger={trigger}>
        {(close) => <NoteForm subject={subject} onDone={close} />}
      </Popover>
    )
  );
}
