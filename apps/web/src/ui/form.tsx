"use client";
import clsx from "clsx";
import type { ReactNode } from "react";

interface FormProps {
  /** `text(name)` is the value of the named input, or "". */
  onSubmit: (text: (name: string) => string) => void;
  className?: string;
  children: ReactNode;
}

export function Form({ onSubmit, className, children }: FormProps): ReactNode {
  return (
    <form
      // Should it be sent before the page's scripts load, passwords must not end up in the address.
      method="post"
      className={clsx("flex flex-col gap-4", className)}
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => String(data.get(name) ?? ""));
      }}
    >
      {children}
    </form>
  );
}
