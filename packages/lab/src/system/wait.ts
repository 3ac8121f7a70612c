import { setTimeout as sleep } from "node:timers/promises";

/** Repeats `attempt` until it neither throws nor gives `false`, `null` or `undefined`, and returns what it gave. */
export async function waitFor<T>(
  what: string,
  attempt: () => Promise<T> | T,
  { timeoutMs = 60_000, retryMs = 25, signal }: { timeoutMs?: number; retryMs?: number; signal?: AbortSignal } = {},
): Promise<Exclude<T, false | null | undefined>> {
  const deadline = Date.now() + timeoutMs;
  let cause: unknown;
  do {
    signal?.throwIfAborted();
    try {
      const result = await attempt();
      if (result !== false && result !== null && result !== undefined) {
        return result as Exclude<T, false | null | undefined>;
      }
    } catch (error) {
      cause = error;
    }
    await sleep(retryMs);
  } while (Date.now() < deadline);
  throw new Error(`Gave up waiting for ${what} after ${timeoutMs / 1000} s.`, { cause });
}
