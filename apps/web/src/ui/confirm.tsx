"use client";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { Dialog, DialogActions } from "./dialog.tsx";

interface ConfirmProps {
  title: string;
  /** The label of the button that does it. */
  action: string;
  onConfirm: () => void;
  /** Called after `onConfirm` too. */
  onClose: () => void;
  /** What will happen. */
  children: ReactNode;
}

/** Asks before something that cannot be undone. It is open for as long as it is drawn. */
export function Confirm({ title, action, onConfirm, onClose, children }: ConfirmProps): ReactNode {
  return (
    <Dialog open onOpenChange={onClose} title={title} description={children}>
      <DialogActions>
        <Button
          variant="danger"
          onClick={() => {
            onConfirm();
            onClose();
          }}
        >
          {action}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
