import type { ReactNode } from "react";
import { Tabs } from "#shell/tabs.tsx";
import { Prefetch, trpc } from "#trpc/server.tsx";
import { Page } from "#ui/page.tsx";
import { DeliveryTrouble } from "./delivery-trouble.tsx";

const TABS = [
  { path: "/alerts", label: "Firing" },
  { path: "/alerts/history", label: "History" },
  { path: "/alerts/rules", label: "Rules" },
  { path: "/alerts/silences", label: "Silences" },
];

export default function AlertsLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <Prefetch queries={[trpc.alerts.outbox.status.queryOptions()]}>
      <Page title="Alerts">
        <Tabs label="Alerts" tabs={TABS} />
        <DeliveryTrouble />
        {children}
      </Page>
    </Prefetch>
  );
}
