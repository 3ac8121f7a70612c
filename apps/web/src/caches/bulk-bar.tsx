"use client";
import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { formatCount, plural } from "#ui/format.ts";
import { Popover } from "#ui/popover.tsx";
import { toast } from "#ui/toast.tsx";
import { useAnnounce, WISH_DONE, type Wish } from "./changes.ts";
import type { Selection } from "./selection.tsx";
import { TtlForm } from "./ttl.tsx";

/** Floats over the foot of the page while rows are selected. */
export function BulkBar({ selection }: { selection: Selection }): ReactNode {
  const announce = useAnnounce();
  const { mutate, isPending } = useMutation(
    useTRPC().caches.bulk.mutationOptions({
      async onSuccess(results, { action, ttl }) {
        const refused = results.filter(({ error }) => error !== null);
        const done = results.filter(({ error }) => error === null);
        if (refused.length > 0) {
          const title = `${plural(refused.length, "query was", "queries were")} left out, and still selected`;
          toast({ failed: true, title, description: refused[0]?.error ?? undefined });
        }

        selection.set(
          done.flatMap(({ queryId }) => selection.chosen.get(queryId) ?? []),
          false,
        );
        if (done.length === 0) return;
        const title = `${plural(done.length, "cache")} ${action === "set" ? `set to TTL ${ttl}` : WISH_DONE[action]}`;
        await announce(
          { title },
          done.map(({ changeId }) => changeId),
        );
      },
    }),
  );
  const chosen = [...selection.chosen.values()];
  if (chosen.length === 0) return null;

  const cached = chosen.filter(({ cache }) => cache);
  const wishes: [Wish, string, typeof cached][] = [
    ["pause", "Pause", cached.filter(({ cache }) => cache?.wanted === "on")],
    ["resume", "Resume", cached.filter(({ cache }) => cache?.wanted !== "on")],
    ["remove", "Remove", cached],
  ];
  const setLabel = cached.length === chosen.length ? "Set TTL" : "Create caches";
  return (
    <section
      aria-label="Selection"
      className="floating fixed inset-x-3 bottom-5 z-30 mx-auto flex w-fit flex-wrap items-center justify-center gap-2 py-2 pr-2 pl-4 lg:left-56"
    >
      <p role="status" className="mr-2 font-medium">
        {formatCount(chosen.length)} selected
      </p>
      <Popover label={setLabel} align="center" trigger={<Button variant="primary">{setLabel}…</Button>}>
        {(close) => (
          <TtlForm
            submitLabel="Apply"
            busy={isPending}
            error={null}
            onChoose={(ttl) =>
              mutate({ action: "set", ttl, queryIds: chosen.map(({ id }) => id) }, { onSuccess: close })
            }
          />
        )}
      </Popover>
      {wishes.map(
        ([action, label, queries]) =>
          queries.length > 0 && (
            <Button
              key={action}
              disabled={isPending}
              onClick={() => mutate({ action, queryIds: queries.map(({ id }) => id) })}
            >
              {label}
            </Button>
          ),
      )}
      <Button variant="ghost" icon aria-label="Clear the selection" onClick={() => selection.set(chosen, false)}>
        <X />
      </Button>
    </section>
  );
}
