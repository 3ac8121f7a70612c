"use client";
import { Select as Base } from "@base-ui/react/select";
import clsx from "clsx";
import { Check, ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import type { ChoiceProps } from "./choice.ts";

interface SelectProps<Value extends string> extends ChoiceProps<Value> {
  /** Needed unless it sits in a Field. */
  label?: string;
  size?: "sm" | "md";
  disabled?: boolean;
  className?: string;
}

export function Select<Value extends string>(props: SelectProps<Value>): ReactNode {
  const { label, options, value, onChange, size, disabled, className } = props;
  return (
    <Base.Root
      items={options}
      value={value}
      disabled={disabled}
      onValueChange={(next) => next !== null && onChange(next)}
    >
      <Base.Trigger
        aria-label={label}
        className={clsx(
          "control inline-flex items-center justify-between gap-2 hover:bg-subtle",
          size === "sm" && "h-6 px-2 align-middle text-xs",
          className ?? "w-auto",
        )}
      >
        <Base.Value className="truncate" />
        <ChevronDown className="text-faint" />
      </Base.Trigger>
      <Base.Portal>
        <Base.Positioner
          role="region"
          aria-label="Open list"
          alignItemWithTrigger={false}
          align="start"
          sideOffset={4}
          className="z-50"
        >
          <Base.Popup className="floating max-w-96 min-w-(--anchor-width)">
            <Base.List aria-label={label} className="max-h-[min(20rem,var(--available-height))] overflow-y-auto p-1">
              {options.map((option) => (
                <Base.Item key={option.value} value={option.value} className="option">
                  <Base.ItemText className="truncate">{option.label}</Base.ItemText>
                  <Base.ItemIndicator className="ml-auto pl-2">
                    <Check />
                  </Base.ItemIndicator>
                </Base.Item>
              ))}
            </Base.List>
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}
