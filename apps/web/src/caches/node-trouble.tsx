"use client";
import type { CacheInfo } from "@cachedeck/api/caches/outputs";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useHref } from "#shell/cluster.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { Link } from "#ui/link.tsx";
import { toast } from "#ui/toast.tsx";
import { useCacheControls } from "./controls.ts";

/** The two ways out of a hand edit on one node. */
function DriftButtons({ queryId, node }: { queryId: number; node: string }): ReactNode {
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

interface NodeTroubleProps {
  queryId: number;
  node: CacheInfo["nodes"][number];
}

/** What is wrong with a cache on one node, and the way out. */
export function NodeTrouble({ queryId, node: { nodeId, name, state, problem } }: NodeTroubleProps): ReactNode {
  const href = useHref();
  return (
    <>
      {problem && (
        <p className="text-xs text-muted wrap-anywhere">
          {problem.message} {problem.fix}
        </p>
      )}
      {state === "drift" && <DriftButtons queryId={queryId} node={name} />}
      {state === "blocked" && (
        <Link href={href(`/fleet/${nodeId}`)} className="link w-fit text-xs">
          See what is in the way
        </Link>
      )}
    </>
  );
}
