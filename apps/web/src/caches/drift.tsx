"use client";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { toast } from "#ui/toast.tsx";
import { useCacheControls } from "./controls.ts";

/** The two ways out of a hand edit on one node. */
export function DriftButtons({ queryId, node }: { queryId: number; node: string }): ReactNode {
  const { enabled } = useCacheControls();
  const { mutate, isPending } = useMutation(
    useTRPC().caches.resolveDrift.mutationOptions({
      onSuccess: (_result, { choice }) =>
        toast({ title: choice === "repair" ? `Cache repaired on ${node}` : `${node} is now left as it is` }),
    }),
  );
  if (!enabled) return null;
  return (
    <span className="flex gap-1.5">
      <Button
        size="sm"
        disabled={isPending}
        aria-label={`Repair on ${node}`}
        onClick={() => mutate({ id: queryId, node, choice: "repair" })}
      >
        Repair
      </Button>
      <Button
        size="sm"
        disabled={isPending}
        aria-label={`Accept the edit on ${node}`}
        onClick={() => mutate({ id: queryId, node, choice: "accept" })}
      >
        Accept
      </Button>
    </span>
  );
}
