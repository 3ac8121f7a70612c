"use client";
import { useMutation } from "@tanstack/react-query";
import { Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { confirm } from "#ui/confirm.tsx";
import { Problem } from "#ui/problem.tsx";
import { toast } from "#ui/toast.tsx";
import { useCacheControls } from "./controls.ts";

/** The incident switch. */
export function PauseAllButton(): ReactNode {
  const {
    cluster: { name, cachesPaused },
    enabled,
  } = useCacheControls();
  const pause = (): void =>
    confirm({
      title: `Pause all caches of ${name}?`,
      description:
        "Every call goes to the database, which must bear the full load. Each cache keeps its settings. Caches that other people made stay on.",
      action: "Pause all",
      run: () => trpcClient.fleet.pauseCaches.mutate({ name, paused: true }),
      done: `All caches of ${name} paused`,
    });
  if (!enabled || cachesPaused) return null;
  return (
    <Button onClick={pause}>
      <Pause className="text-faint" />
      Pause all caches
    </Button>
  );
}

export function PausedBanner(): ReactNode {
  const { cluster, enabled } = useCacheControls();
  const { mutate, isPending } = useMutation(
    useTRPC().fleet.pauseCaches.mutationOptions({
      onSuccess: () => toast({ title: `All caches of ${cluster.name} resumed` }),
    }),
  );
  if (!cluster.cachesPaused) return null;
  const problem = {
    message: `All caches of ${cluster.name} are paused.`,
    fix: "Their calls go to the database. New caches wait too.",
  };
  const resume = (
    <Button busy={isPending} onClick={() => mutate({ name: cluster.name, paused: false })} className="self-center">
      <Play className="text-faint" />
      Resume all
    </Button>
  );
  return (
    <div role="status">
      <Problem tone="warn" problem={problem} action={enabled && resume} />
    </div>
  );
}
