import clsx from "clsx";
import { LoaderCircle } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Link, type LinkProps } from "./link.tsx";

const VARIANTS = {
  primary: "border-transparent bg-accent-solid text-white shadow-control hover:brightness-95",
  secondary: "border-line-strong bg-raised text-ink shadow-control hover:bg-hover data-popup-open:bg-hover",
  ghost: "border-transparent text-muted hover:bg-hover hover:text-ink data-popup-open:bg-hover",
  danger: "border-transparent bg-danger-solid text-white shadow-control hover:brightness-95",
};

export interface ButtonLook {
  variant?: keyof typeof VARIANTS;
  /** "sm" fits a table row. */
  size?: "sm" | "md";
  /** Square, for a lone icon. It needs an `aria-label`. */
  icon?: boolean;
}

export function buttonClass({ variant = "secondary", size = "md", icon }: ButtonLook): string {
  return clsx(
    "inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md border font-medium whitespace-nowrap",
    "transition-colors select-none disabled:pointer-events-none disabled:opacity-50",
    VARIANTS[variant],
    size === "sm" ? ["h-6 text-xs", icon ? "w-6" : "px-2"] : ["h-8", icon ? "w-8" : "px-3"],
  );
}

export type ButtonProps = ComponentProps<"button"> & ButtonLook & { busy?: boolean };

export function Button({ variant, size, icon, busy, disabled, className, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={clsx(buttonClass({ variant, size, icon }), className)}
      {...rest}
    >
      {busy && <LoaderCircle className="animate-spin" />}
      {!(busy && icon) && children}
    </button>
  );
}

export function ButtonLink({ variant, size, icon, className, ...rest }: LinkProps & ButtonLook): ReactNode {
  return <Link className={clsx(buttonClass({ variant, size, icon }), className)} {...rest} />;
}
