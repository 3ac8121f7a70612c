"use client";
import type { ReactNode } from "react";
import { useHref } from "#shell/cluster.tsx";
import { useCan } from "#shell/me.ts";
import { Tabs } from "#ui/tabs.tsx";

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
  const href = useHref();
  const isAdmin = useCan("admin");
  const tabs = TABS.filter(({ forAdmins }) => isAdmin || !forAdmins);
  return <Tabs label="Settings" tabs={tabs.map(({ path, label }) => ({ href: href(path), label }))} />;
}
