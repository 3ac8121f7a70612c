import type { ReactNode } from "react";
import { Prefetch, trpc } from "#trpc/server.tsx";
import { Rules } from "./rules.tsx";

export const metadata = { title: "Alert rules" };

export default function RulesPage(): ReactNode {
  return (
    <Prefetch queries={[trpc.alerts.rules.list.queryOptions()]}>
      <Rules />
    </Prefetch>
  );
}
