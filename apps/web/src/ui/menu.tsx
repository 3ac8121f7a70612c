"use client";
import { Menu as Base } from "@base-ui/react/menu";
import clsx from "clsx";
import { Check, ChevronDown, Ellipsis } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Button, type ButtonProps } from "./button.tsx";
import type { ChoiceProps } from "./choice.ts";
import { type Trigger, usePopup } from "./popup.ts";

interface MenuProps {
  trigger: Trigger;
  align?: "start" | "end";
  children: ReactNode;
}

export function Menu({ trigger, align = "end", children }: MenuProps): ReactNode {
  const { unused, root } = usePopup(trigger, "menu");
  if (unused) return unused;
  return (
    <Base.Root {...root}>
      <Base.Trigger id={root.triggerId} render={trigger} />
      <Base.Portal>
        {/* The portal leaves the page's landmarks, so it is one itself. */}
        <Base.Positioner role="region" aria-label="Open menu" align={align} sideOffset={4} className="z-50">
          <Base.Popup className="floating max-h-(--available-height) max-w-80 min-w-48 overflow-y-auto p-1">
            {children}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}

/** The "…" at the end of a row, or of a page's header. */
export function MoreMenu({
  label,
  inHeader,
  children,
}: {
  label: string;
  inHeader?: boolean;
  children: ReactNode;
}): ReactNode {
  const trigger = (
    <Button {...(!inHeader && { variant: "ghost", size: "sm" })} icon aria-label={label} className="align-middle">
      <Ellipsis />
    </Button>
  );
  return <Menu trigger={trigger}>{children}</Menu>;
}

interface MenuItemProps {
  onClick?: () => void;
  href?: string;
  /** Quiet text at the right. */
  hint?: ReactNode;
  danger?: boolean;
  disabled?: boolean;
  children: ReactNode;
}

export function MenuItem({ href, hint, danger, children, ...rest }: MenuItemProps): ReactNode {
  return (
    <Base.Item
      className={clsx("option", danger ? "text-danger" : "[&>svg]:text-faint")}
      render={href ? <Link href={href} /> : undefined}
      {...rest}
    >
      {children}
      {hint && <span className="ml-auto pl-4 text-xs text-faint">{hint}</span>}
    </Base.Item>
  );
}

export function MenuGroup({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <Base.Group>
      <Base.GroupLabel className="truncate px-2 pt-1.5 pb-1 text-xs text-faint">{label}</Base.GroupLabel>
      {children}
    </Base.Group>
  );
}

export function MenuChoice<Value extends string>({ options, value, onChange }: ChoiceProps<Value>): ReactNode {
  return (
    <Base.RadioGroup value={value} onValueChange={(next: Value) => onChange(next)}>
      {options.map((option) => (
        <Base.RadioItem key={option.value} value={option.value} closeOnClick className="option [&>svg]:text-faint">
          {option.label}
          <Base.RadioItemIndicator className="ml-auto pl-4">
            <Check />
          </Base.RadioItemIndicator>
        </Base.RadioItem>
      ))}
    </Base.RadioGroup>
  );
}

export function MenuSeparator(): ReactNode {
  return <Base.Separator className="-mx-1 my-1 border-t" />;
}

type SplitButtonProps = ButtonProps & { menuLabel: string; menu: ReactNode };

export function SplitButton({ menuLabel, menu, ...button }: SplitButtonProps): ReactNode {
  const { variant, size, disabled, busy } = button;
  const trigger = (
    <Button
      icon
      variant={variant}
      size={size}
      disabled={disabled || busy}
      aria-label={menuLabel}
      className={clsx("-ml-px rounded-l-none", variant === "primary" && "border-l-white/25")}
    >
      <ChevronDown />
    </Button>
  );
  return (
    <span className="inline-flex align-middle">
      <Button {...button} className="rounded-r-none focus-visible:z-1" />
      <Menu trigger={trigger}>{menu}</Menu>
    </span>
  );
}
