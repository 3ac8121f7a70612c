"use client";
import { Dialog as Base } from "@base-ui/react/dialog";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { DialogPopup, DialogSubmit } from "./dialog.tsx";
import { Form } from "./form.tsx";
import { toast } from "./toast.tsx";

interface Question {
  title: string;
  /** What will happen. */
  description: string;
  /** What must be read before answering. */
  evidence?: ReactNode;
  /** The label of the button that does it. */
  action: string;
  run: () => Promise<unknown>;
  /** The toast, once it is done. */
  done?: string;
}

const handle = Base.createHandle<Question>();

/** Asks before something that cannot be undone, then does it. A refusal shows in the dialog. */
export function confirm(question: Question): void {
  handle.openWithPayload(question);
}

function Answer({ evidence, action, run, done }: Question): ReactNode {
  const call = useMutation({
    mutationFn: () => run(),
    meta: { inline: true },
    onSuccess() {
      handle.close();
      if (done) toast({ title: done });
    },
  });
  return (
    <Form onSubmit={() => call.mutate()}>
      {evidence}
      <DialogSubmit call={call} variant="danger">
        {action}
      </DialogSubmit>
    </Form>
  );
}

export function Confirmations(): ReactNode {
  return (
    <Base.Root handle={handle}>
      {({ payload }) =>
        payload && (
          <DialogPopup title={payload.title} description={payload.description} wide={Boolean(payload.evidence)}>
            <Answer {...payload} />
          </DialogPopup>
        )
      }
    </Base.Root>
  );
}
