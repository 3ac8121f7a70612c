import type { ReactNode } from "react";
import { Prefetch, trpc } from "#trpc/server.tsx";
import { Page } from "#ui/page.tsx";
import { AlertTabs, DeliveryTrouble } from "./frame.tsx";

export default function AlertsLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <Prefetch queries={[trpc.alerts.outbox.status.queryOptions()]}>
      <Page title="Alerts">
        <AlertTabs />
        <DeliveryTrouble />
        {children}
      </Page>
    </Prefetch>
  );
}
