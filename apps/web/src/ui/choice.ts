import type { ReactNode } from "react";

export interface Choice<Value extends string> {
  value: Value;
  label: ReactNode;
}

export interface ChoiceProps<Value extends string> {
  options: readonly Choice<Value>[];
  value: Value;
  onChange: (value: Value) => void;
}

/** Names as their own labels. */
export function choicesOf(names: readonly string[] = []): Choice<string>[] {
  return names.filter(Boolean).map((name) => ({ value: name, label: name }));
}
