import type { ReactNode } from "react";
import { Shell } from "#shell/shell.tsx";
import { Prefetch, trpc } from "#trpc/server.tsx";

export default function ConsoleLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <Prefetch queries={[trpc.access.me.queryOptions(), trpc.fleet.clusters.queryOptions()]}>
      <Shell>{children}</Shell>
    </Prefetch>
  );
}
