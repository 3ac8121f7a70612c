import type { ReactNode } from "react";
import { FIRING_COUNT } from "#shell/firing-count.ts";
import { Shell } from "#shell/shell.tsx";
import { Prefetch, trpc } from "#trpc/server.tsx";

export default function ConsoleLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <Prefetch
      queries={[
        trpc.access.me.queryOptions(),
        trpc.fleet.clusters.queryOptions(),
        trpc.alerts.list.queryOptions(FIRING_COUNT),
      ]}
    >
      <Shell>{children}</Shell>
    </Prefetch>
  );
}
