import type { Session } from "../wire/session.ts";

interface Options<T> {
  /** For values that also change without a load. */
  maxAgeMs?: number;
  /** Brings a kept value up to date. */
  reuse?: (kept: T, session: Session) => Promise<T>;
}

/**
 * Keeps what `read` gave on a session until one of `modules` is loaded again. The proxy rebuilds a runtime table for
 * every statement that names it, which costs far more than asking for the modules' load counts.
 */
export function untilLoad<T>(
  modules: string[],
  read: (session: Session) => Promise<T>,
  { maxAgeMs = Infinity, reuse }: Options<T> = {},
): (session: Session) => Promise<T> {
  const kept = new WeakMap<Session, { stamp: string; value: T; readAtMs: number }>();
  return async (session) => {
    const versions = await session.queryArrays(
      `SELECT version,checksum FROM runtime_checksums_values WHERE name IN ('${modules.join("','")}') ORDER BY name`,
    );
    const stamp = versions.join();
    const last = kept.get(session);
    if (last?.stamp === stamp && versions.length === modules.length && performance.now() - last.readAtMs < maxAgeMs) {
      return reuse ? reuse(last.value, session) : last.value;
    }
    const value = await read(session);
    kept.set(session, { stamp, value, readAtMs: performance.now() });
    return value;
  };
}
