"use client";
import { Dialog as Base } from "@base-ui/react/dialog";
import clsx from "clsx";
import { X } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { useState } from "react";
import { Button, type ButtonProps } from "./button.tsx";
import { type CallError, CallProblem } from "./problem.tsx";

export function Backdrop(): ReactNode {
  return (
    <Base.Backdrop className="fixed inset-0 z-40 bg-scrim transition-opacity duration-100 data-ending-style:opacity-0 data-starting-style:opacity-0" />
  );
}

interface PopupProps {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  children: ReactNode;
}

export function DialogPopup({ title, description, wide, children }: PopupProps): ReactNode {
  return (
    <Base.Portal>
      <Backdrop />
      <Base.Popup
        className={clsx(
          "floating fixed inset-x-3 top-[10dvh] z-40 mx-auto max-h-[84dvh] overflow-y-auto rounded-xl p-5",
          wide ? "max-w-2xl" : "max-w-md",
        )}
      >
        <Base.Title className="pr-8 text-base font-medium wrap-anywhere">{title}</Base.Title>
        {description && <Base.Description className="mt-1 text-muted">{description}</Base.Description>}
        <div className="mt-4 flex flex-col gap-4">{children}</div>
        <Base.Close
          render={<Button variant="ghost" size="sm" icon aria-label="Close" className="absolute top-5 right-4" />}
        >
          <X />
        </Base.Close>
      </Base.Popup>
    </Base.Portal>
  );
}

interface DialogProps extends Omit<PopupProps, "children"> {
  /** The button that opens it. Without one it is open for as long as it is drawn, and needs `onClose`. */
  trigger?: ReactElement;
  onClose?: () => void;
  /** Mounted only while open, so a form inside starts afresh each time. */
  children: ReactNode | ((close: () => void) => ReactNode);
}

export function Dialog({ trigger, onClose, children, ...popup }: DialogProps): ReactNode {
  const [open, setOpen] = useState(!trigger);
  function close(): void {
    setOpen(false);
    onClose?.();
  }
  return (
    <Base.Root open={open} onOpenChange={(next) => (next ? setOpen(true) : close())}>
      {trigger && <Base.Trigger render={trigger} />}
      <DialogPopup {...popup}>{typeof children === "function" ? children(close) : children}</DialogPopup>
    </Base.Root>
  );
}

/** The row of buttons at the foot of a dialog, starting with the one that closes it. */
export function DialogActions({ close = "Cancel", children }: { close?: string; children?: ReactNode }): ReactNode {
  return (
    <div className="mt-1 flex flex-wrap justify-end gap-2">
      <Base.Close render={<Button />}>{close}</Base.Close>
      {children}
    </div>
  );
}

interface DialogSubmitProps extends Pick<ButtonProps, "variant" | "disabled" | "children"> {
  call: { isPending: boolean; error: CallError | null };
}

/** The foot of a dialog's form: why its call failed, if it did, then Cancel and the button that makes it. */
export function DialogSubmit({ call, variant = "primary", ...button }: DialogSubmitProps): ReactNode {
  return (
    <>
      <CallProblem error={call.error} />
      <DialogActions>
        <Button type="submit" variant={variant} busy={call.isPending} {...button} />
      </DialogActions>
    </>
  );
}
