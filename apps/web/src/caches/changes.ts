import type { CacheInfo } from "@cachedeck/api/caches/outputs";
import { formatDuration } from "@cachedeck/core/time/duration";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { isLive, trpcClient, useTRPC } from "#trpc/client.tsx";
import type { Inputs } from "#trpc/query-client.ts";
import type { CallError } from "#ui/problem.tsx";
import { toast } from "#ui/toast.tsx";

export type CacheRequest = Inputs["caches"]["set"];

export function describeLifetime({ kind, ttlMs }: Pick<CacheInfo, "kind" | "ttlMs">): string {
  return kind === "deep" ? "kept current" : `TTL ${formatDuration(ttlMs)}`;
}

/** The TTL that a cache gets when none is chosen, once that is known. */
export function useSuggestedTtl(queryId: number): string | undefined {
  const { data } = useQuery(useTRPC().advisor.forecast.queryOptions({ id: queryId }));
  return data && formatDuration(data.ttlMs);
}

type Announce = (notice: { title: string; description?: string }, changeIds: (number | null)[]) => Promise<void>;

/** Shows a toast that offers Undo, and resolves once the screen shows the change. */
export function useAnnounce(): Announce {
  const queryClient = useQueryClient();
  const { mutate: undo } = useMutation({
    async mutationFn(ids: number[]): Promise<void> {
      for (const id of ids) await trpcClient.caches.undo.mutate({ id });
    },
    onSuccess: () => toast({ title: "Undone" }),
  });
  return async (notice, changeIds) => {
    const ids = changeIds.filter((id) => id !== null);
    toast(
      ids.length > 0
        ? { ...notice, action: { label: "Undo", onClick: () => undo(ids) } }
        : { title: "Nothing changed" },
    );
    await queryClient.invalidateQueries({ predicate: isLive });
  };
}

interface SetCache {
  mutate: (request: CacheRequest) => void;
  isPending: boolean;
  error: CallError | null;
}

/** Creates or retunes. With `onDone` it serves a form, which shows a refusal itself. */
export function useSetCache(verb: "created" | "changed", onDone?: () => void): SetCache {
  const announce = useAnnounce();
  return useMutation(
    useTRPC().caches.set.mutationOptions({
      meta: { inline: onDone !== undefined },
      async onSuccess(cache) {
        await announce({ title: `Cache ${verb}, ${describeLifetime(cache)}` }, [cache.changeId]);
        onDone?.();
      },
    }),
  );
}

export const WISH_DONE = { pause: "paused", resume: "resumed", remove: "removed" } as const;
export type Wish = keyof typeof WISH_DONE;

export function useWish(queryId: number): { mutate: (wish: Wish) => void; isPending: boolean } {
  const announce = useAnnounce();
  return useMutation({
    mutationFn: (wish: Wish): Promise<{ changeId: number | null }> => trpcClient.caches[wish].mutate({ id: queryId }),
    onSuccess: ({ changeId }, wish) => announce({ title: `Cache ${WISH_DONE[wish]}` }, [changeId]),
  });
}
