"use client";
import { Field as Base } from "@base-ui/react/field";
import { Input as BaseInput } from "@base-ui/react/input";
import clsx from "clsx";
import { Search } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string | null;
  className?: string;
  /** One Input, Textarea or Select. */
  children: ReactNode;
}

export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  return (
    <Base.Root invalid={Boolean(error)} className={clsx("flex min-w-0 flex-col gap-1.5", className)}>
      <Base.Label className="w-fit font-medium">{label}</Base.Label>
      {children}
      {(error || hint) && (
        <Base.Description
          role={error ? "alert" : undefined}
          className={clsx("text-xs", error ? "text-danger" : "text-faint")}
        >
          {error || hint}
        </Base.Description>
      )}
    </Base.Root>
  );
}

export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  return <BaseInput autoComplete="off" spellCheck={false} className={clsx("control", className)} {...rest} />;
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">): ReactNode {
  return (
    <Base.Control
      render={<textarea rows={4} spellCheck={false} className={clsx("control h-auto py-1.5", className)} {...rest} />}
    />
  );
}

export function SearchInput({ label, className, ...rest }: ComponentProps<"input"> & { label: string }): ReactNode {
  return (
    <div className={clsx("relative", className)}>
      <Search className="pointer-events-none absolute top-2.25 left-2.5 text-faint" />
      <Input type="search" aria-label={label} placeholder={label} className="pl-8" {...rest} />
    </div>
  );
}

interface CheckboxProps extends Omit<ComponentProps<"input">, "onChange"> {
  label: ReactNode;
  hint?: ReactNode;
  /** For a row selector, whose label only screen readers need. */
  hideLabel?: boolean;
  onChange?: (checked: boolean) => void;
}

export function Checkbox({ label, hint, hideLabel, onChange, className, ...rest }: CheckboxProps): ReactNode {
  return (
    <label className={clsx("relative flex cursor-pointer items-start gap-2 has-disabled:cursor-default", className)}>
      <input
        type="checkbox"
        className="my-0.75 size-3.5 shrink-0 accent-accent-solid"
        onChange={(event) => onChange?.(event.target.checked)}
        {...rest}
      />
      <span className={hideLabel ? "sr-only" : "min-w-0"}>
        {label}
        {hint && <span className="block text-xs text-faint">{hint}</span>}
      </span>
    </label>
  );
}
