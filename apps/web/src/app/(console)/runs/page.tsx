import type { ReactNode } from "react";
import { Prefetch, trpc } from "#trpc/server.tsx";
import { Runs } from "./view.tsx";

export const metadata = { title: "Runs" };

export default function RunsPage(): ReactNode {
  return (
    <Prefetch queries={[trpc.runs.list.queryOptions({ search: "" })]}>
      <Runs />
    </Prefetch>
  );
}
