import type { Health } from "@cachedeck/api/http/health";
import { useQuery } from "@tanstack/react-query";

const ASK_EVERY_MS = 10_000;

/** What keeps Cachedeck itself from working, if anything. It needs no login, so it is known without the store too. */
export function useOwnProblem(): Health["problem"] {
  const { data, isError } = useQuery({
    queryKey: ["health"],
    queryFn: async (): Promise<Health> => (await fetch("/api/health")).json(),
    refetchInterval: ASK_EVERY_MS,
    meta: { live: false },
  });
  return isError ? null : (data?.problem ?? null);
}
