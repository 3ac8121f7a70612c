"use client";
import { Popover as Base } from "@base-ui/react/popover";
import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";
import { type Trigger, usePopup } from "./popup.ts";

interface PopoverProps {
  /** Names the panel for screen readers. */
  label: string;
  trigger: Trigger;

  align?: "start" | "center" | "end";
  /** Width and padding. */
  className?: string;
  children: ReactNode | ((close: () => void) => ReactNode);
}

export function Popover(props: PopoverProps): ReactNode {
  const { label, trigger, align = "end", className = "w-80 p-3", children } = props;
  const { unused, root } = usePopup(trigger, "dialog");
  if (unused) return unused;
  return (
    <Base.Root {...root}>
      <Base.Trigger id={root.triggerId} render={trigger} />
      <Base.Portal>
        <Base.Positioner align={align} sideOffset={4} collisionPadding={8} className="z-50">
          <Base.Popup
            aria-label={label}
            className={clsx("floating max-h-(--available-height) max-w-(--available-width) overflow-y-auto", className)}
          >
            {typeof children === "function" ? children(() => root.onOpenChange(false)) : children}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}

/** One of a popover's list of choices. */
export function OptionButton(props: ComponentProps<"button">): ReactNode {
  return (
    <button
      type="button"
      className="option w-full text-left -outline-offset-2 hover:bg-hover focus-visible:bg-hover aria-pressed:font-medium aria-pressed:text-accent"
      {...props}
    />
  );
}
