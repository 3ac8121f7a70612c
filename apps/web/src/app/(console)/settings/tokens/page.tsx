import type { ReactNode } from "react";
import { Prefetch, trpc } from "#trpc/server.tsx";
import { Tokens } from "./tokens.tsx";

export const metadata = { title: "API tokens" };

export default function TokensPage(): ReactNode {
  return (
    <Prefetch queries={[trpc.access.tokens.list.queryOptions()]}>
      <Tokens />
    </Prefetch>
  );
}
