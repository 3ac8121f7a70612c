import type { ReactNode } from "react";
import { Page } from "#ui/page.tsx";
import { SettingsTabs } from "./tabs.tsx";

export default function SettingsLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <Page title="Settings" narrow>
      <SettingsTabs />
      {children}
    </Page>
  );
}
