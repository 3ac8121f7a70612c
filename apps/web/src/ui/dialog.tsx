"use client";
import { Dialog as Base } from "@base-ui/react/dialog";
import clsx from "clsx";
import { X } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { Button } from "./button.tsx";

export function Backdrop(): ReactNode {
  return (
    <Base.Backdrop className="fixed inset-0 z-40 bg-scrim transition-opacity duration-100 data-ending-style:opacity-0 data-starting-style:opacity-0" />
  );
}

interface DialogProps {
  title: string;
  description?: ReactNode;
  /** Give a trigger, or `open` and `onOpenChange`, or both. */
  trigger?: ReactElement;
  open?: boolean;
  onOpenChange?: (open: boolean) => void;
  wide?: boolean;
  /** Mounted only while open, so a form inside starts afresh each time. */
  children: ReactNode;
}

export function Dialog({ title, description, trigger, open, onOpenChange, wide, children }: DialogProps): ReactNode {
  return (
    <Base.Root open={open} onOpenChange={(next) => onOpenChange?.(next)}>
      {trigger && <Base.Trigger render={trigger} />}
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
