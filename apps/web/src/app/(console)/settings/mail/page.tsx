import type { ReactNode } from "react";
import { Prefetch, trpc } from "#trpc/server.tsx";
import { Mail } from "./mail.tsx";

export const metadata = { title: "Mail" };

export default function MailPage(): ReactNode {
  return (
    <Prefetch
      queries={[
        trpc.alerts.mail.get.queryOptions(),
        trpc.alerts.webhooks.list.queryOptions(),
        trpc.alerts.outbox.list.queryOptions({}),
      ]}
    >
      <Mail />
    </Prefetch>
  );
}
