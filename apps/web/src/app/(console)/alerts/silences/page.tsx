import type { ReactNode } from "react";
import { Prefetch, trpc } from "#trpc/server.tsx";
import { Silences } from "./silences.tsx";

export const metadata = { title: "Silences" };

export default function SilencesPage(): ReactNode {
  return (
    <Prefetch queries={[trpc.alerts.silences.list.queryOptions()]}>
      <Silences />
    </Prefetch>
  );
}
