import type { ReactNode } from "react";
import { Prefetch, trpc } from "#trpc/server.tsx";
import { Firing } from "./firing.tsx";

export const metadata = { title: "Alerts" };

export default function FiringPage(): ReactNode {
  return (
    <Prefetch queries={[trpc.alerts.list.queryOptions({ state: "firing", limit: 100 })]}>
      <Firing />
    </Prefetch>
  );
}
