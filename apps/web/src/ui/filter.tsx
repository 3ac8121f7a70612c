"use client";
import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import type { Choice, ChoiceProps } from "./choice.ts";
import { Menu, MenuChoice } from "./menu.tsx";

interface FilterProps<Value extends string> {
  label: string;
  options: readonly Choice<Value>[];
  value: Value | null;
  onChange: (value: Value | null) => void;
}

type ChoiceMenuProps<Value extends string> = ChoiceProps<Value> & { label: string; className?: string };

/** A button over a table that names a setting and its value, unless that is empty. */
export function ChoiceMenu<Value extends string>({ label, className, ...choice }: ChoiceMenuProps<Value>): ReactNode {
  const { options, value } = choice;
  const trigger = (
    <Button className={clsx("font-normal", !value && "border-dashed text-muted shadow-none", className)}>
      <span className="text-muted">{label}</span>
      {value && (
        <span className="max-w-40 truncate font-medium">
          {options.find((option) => option.value === value)?.label ?? value}
        </span>
      )}
      <ChevronDown className="-mr-1 text-faint" />
    </Button>
  );
  return (
    <Menu align="start" trigger={trigger}>
      <MenuChoice {...choice} />
    </Menu>
  );
}

/** Narrows a table to one value. It is left out where there is nothing to choose between. */
export function Filter<Value extends string>({ label, options, value, onChange }: FilterProps<Value>): ReactNode {
  if (options.length < 2 && value === null) return null;
  return (
    <ChoiceMenu<Value | "">
      label={label}
      options={[{ value: "", label: "Any" }, ...options]}
      value={value ?? ""}
      onChange={(next) => onChange(next === "" ? null : next)}
    />
  );
}
