"use client";
import type { ReactNode } from "react";
import { useCan } from "#shell/me.ts";
import { Tabs } from "#shell/tabs.tsx";

const TABS = [
  { path: "/settings", label: "Account", forAdmins: false },
  { path: "/settings/tokens", label: "API tokens", forAdmins: false },
  { path: "/settings/advisor", label: "Advisor", forAdmins: false },
  { path: "/settings/storage", label: "Storage", forAdmins: false },
  { path: "/settings/people", label: "People", forAdmins: true },
  { path: "/settings/sign-in", label: "Sign-in", forAdmins: true },
  { path: "/settings/mail", label: "Mail", forAdmins: true },
];

export function SettingsTabs(): ReactNode {
  const isAdmin = useCan("admin");
  return <Tabs label="Settings" tabs={TABS.filter(({ forAdmins }) => isAdmin || !forAdmins)} />;
}
