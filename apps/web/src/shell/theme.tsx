"use client";
import { type LucideIcon, Monitor, Moon, Sun } from "lucide-react";
import { type ReactNode, useState } from "react";
import { MenuChoice } from "#ui/menu.tsx";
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

/** For a menu, which draws it only in the browser. */
export function ThemeChoice(): ReactNode {
  const [theme, setTheme] = useState(document.documentElement.dataset.theme ?? "system");
  const options = THEMES.map(({ value, label, Icon }) => ({ value, label: [<Icon key={value} />, label] }));
  return (
    <MenuChoice
      options={options}
      value={theme}
      onChange={(next) => {
        applyTheme(next);
        setTheme(next);
      }}
    />
  );
}
