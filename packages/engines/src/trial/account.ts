import { type NodeTarget, ProblemError } from "@cachedeck/core/fleet/node";
import { formatAddress } from "../wire/failures.ts";
import { openSession, type Session } from "../wire/session.ts";

export const CONNECT_TIMEOUT_MS = 5000;

const READING = new Set(["USAGE", "SELECT", "SHOW VIEW", "SHOW DATABASES"]);

/** The privileges in one line of SHOW GRANTS. A role's own line has none: those of active roles are listed too. */
function privilegesIn(grant: string): string[] {
  const plain = grant.replace(/`(?:[^`]|``)*`|'(?:[^']|'')*'/g, "name").replace(/ \([^)]*\)/g, "");
  const listed = /^GRANT (.+?) ON /.exec(plain)?.[1]?.split(/, ?/) ?? [];
  return plain.includes("WITH GRANT OPTION") ? [...listed, "GRANT OPTION"] : listed;
}

export async function refuseWriter(session: Session, target: NodeTarget): Promise<void> {
  const grants = await session.queryArrays("SHOW GRANTS");
  const others = new Set(grants.flatMap(([grant]) => privilegesIn(grant ?? "")).filter((name) => !READING.has(name)));
  if (others.size === 0) return;
  throw new ProblemError({
    code: "not-read-only",
    message: `"${target.user}" is not read-only on ${formatAddress(target)}: it has ${[...others].slice(0, 5).join(", ")}.`,
    fix: "Give trials an account with only SELECT and SHOW VIEW.",
  });
}

/** Proves that the account can log in to a backend, and can only read. */
export async function checkTrialAccount(target: NodeTarget): Promise<void> {
  const session = await openSession(target, { timeoutMs: CONNECT_TIMEOUT_MS });
  try {
    await refuseWriter(session, target);
  } finally {
    await session.close();
  }
}
