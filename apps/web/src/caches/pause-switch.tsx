"use client";
import { useMutation } from "@tanstack/react-query";
import { Pause, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { Dialog, DialogActions } from "#ui/dialog.tsx";
import { Problem } from "#ui/problem.tsx";
import { toast } from "#ui/toast.tsx";
import { useCacheControls } from "./controls.ts";

function useClusterPause(paused: boolean, onDone?: () => void): { apply: () => void; isPending: boolean } {
  const { name } = useCacheControls().cluster;
  const { mutate, isPending } = useMutation(
    useTRPC().fleet.pauseCaches.mutationOptions({
      onSuccess() {
        toast({ title: `All caches of ${name} ${paused ? "paused" : "resumed"}` });
        onDone?.();
      },
    }),
  );
  return { apply: () => mutate({ name, paused }), isPending };
}

/** The incident switch. */
export function PauseAllButton(): ReactNode {
  const { cluster, enabled } = useCacheControls();
  const [open, setOpen] = useState(false);
  const { apply, isPending } = useClusterPause(true, () => setOpen(false));
  if (!enabled || cluster.cachesPaused) return null;
  const trigger = (
    <Button>
      <Pause className="text-faint" />
      Pause all caches
    </Button>
  );
  return (
    <Dialog
      title={`Pause all caches of ${cluster.name}?`}
      description="Every call goes to the database, which must bear the full load. Each cache keeps its settings. Caches that other people made stay on."
      trigger={trigger}
      open={open}
      onOpenChange={setOpen}
    >
      <DialogActions>
        <Button variant="danger" busy={isPending} onClick={apply}>
          Pause all
        </Button>
      </DialogActions>
    </Dialog>
  );
}

export function PausedBanner(): ReactNode {
  const { cluster, enabled } = useCacheControls();
  const { apply, isPending } = useClusterPause(false);
  if (!cluster.cachesPaused) return null;
  const problem = {
    message: `All caches of ${cluster.name} are paused.`,
    fix: "Their calls go to the database. New caches wait too.",
  };
  const resume = (
    <Button busy={isPending} onClick={apply} className="self-center">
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
