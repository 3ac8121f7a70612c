"use client";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useHref } from "#shell/cluster.tsx";
import { useCan } from "#shell/me.ts";
import { useTRPC } from "#trpc/client.tsx";
import { ButtonLink } from "#ui/button.tsx";
import { plural } from "#ui/format.ts";
import { Problem } from "#ui/problem.tsx";

export function DeliveryTrouble(): ReactNode {
  const href = useHref();
  const isAdmin = useCan("admin");
  const { data: status } = useQuery(useTRPC().alerts.outbox.status.queryOptions());
  if (!status || (status.hasChannel && !status.error)) return null;
  const action = isAdmin && (
    <ButtonLink size="sm" href={href("/settings/mail")}>
      Mail settings
    </ButtonLink>
  );
  const problem = status.error
    ? { message: `${plural(status.undelivered, "message")} could not be delivered.`, fix: status.error }
    : { message: "Alerts show only here.", fix: "An admin can add a mail server or a webhook to have them sent." };
  return <Problem tone={status.error ? "danger" : "warn"} problem={problem} action={action} />;
}
