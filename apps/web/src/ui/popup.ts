import { type ComponentProps, cloneElement, type ReactElement, useId, useState } from "react";

export type Trigger = ReactElement<ComponentProps<"button">>;

interface Popup {
  /** To draw in place of it all, until the first press. */
  unused: ReactElement | false;
  root: { open: boolean; onOpenChange: (open: boolean) => void; triggerId: string };
}

/** A Base UI popup runs some 200 hooks even while closed, and a table has two in each row. So none is made until wanted. */
export function usePopup(trigger: Trigger, kind: "menu" | "dialog"): Popup {
  const triggerId = useId();
  const [open, setOpen] = useState<boolean | null>(null);
  return {
    unused:
      open === null &&
      cloneElement(trigger, { "aria-haspopup": kind, "aria-expanded": false, onClick: () => setOpen(true) }),
    root: { open: open === true, onOpenChange: setOpen, triggerId },
  };
}
