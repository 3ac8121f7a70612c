import type { ReactNode } from "react";
import { Page } from "#ui/page.tsx";
import { Activity } from "./activity.tsx";

export const metadata = { title: "Activity" };

export default function ActivityPage(): ReactNode {
  return (
    <Page title="Activity">
      <Activity />
    </Page>
  );
}
