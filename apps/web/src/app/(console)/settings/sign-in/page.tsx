import type { ReactNode } from "react";
import { Prefetch, trpc } from "#trpc/server.tsx";
import { SingleSignOn } from "./single-sign-on.tsx";

export const metadata = { title: "Single sign-on" };

export default function SingleSignOnPage(): ReactNode {
  return (
    <Prefetch queries={[trpc.access.oidc.get.queryOptions()]}>
      <SingleSignOn />
    </Prefetch>
  );
}
