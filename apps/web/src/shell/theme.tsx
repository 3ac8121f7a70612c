"use client";
import { type LucideIcon, Monitor, Moon, Sun } from "lucide-react";
import { useSyncExternalStore } from "react";
import type { ChoiceProps } from "#ui/choice.ts";
import { savePreference } from "./preferences.ts";

export const THEMES: { value: string; label: string; Icon: LucideIcon }[] = [
  { value: "system", label: "System", Icon: Monitor },
  { value: "light", label: "Light", Icon: Sun },
  { value: "dark", label: "Dark", Icon: Moon },
];

export function applyTheme(theme: string): void {
  document.documentElement.dataset.theme = theme;
  savePreference("theme", theme);
}

function onThemeChange(listener: () => void): () => void {
  const observer = new MutationObserver(listener);
  observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  return () => observer.disconnect();
}

/** The props of a MenuChoice or Segmented that switches the theme. */
export function useThemeChoice(): ChoiceProps<string> {
  const read = (): string => document.documentElement.dataset.theme ?? "system";
  return {
    options: THEMES.map(({ value, label, Icon }) => ({ value, label: [<Icon key={value} />, label] })),
    value: useSyncExternalStore(onThemeChange, read, () => "system"),
    onChange: applyTheme,
  };
}
