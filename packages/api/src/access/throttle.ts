import type { Sql } from "@cachedeck/db/store";
import { APIError } from "better-auth/api";
import { hashSecret } from "./secret.ts";

const WINDOW_S = 300;

/**
 * Tries in each window. A client can forge its address unless a reverse proxy reports it, so the limit that
 * protects a password is the one on the email address, wherever the tries come from.
 */
const LIMITS = { password: 10, "reset-mail": 3, client: 100 };

type Scope = keyof typeof LIMITS;

function keyOf(scope: Scope, subject: string): string {
  return `${scope} ${hashSecret(subject.trim().toLowerCase())}`;
}

/** Counts a try before it is judged, so that parallel tries cannot slip past the limit. Throws a 429 beyond it. */
export async function countTry(sql: Sql, scope: Scope, subject: string): Promise<void> {
  await sql.query(`DELETE FROM "Throttle" WHERE "resetsAt" <= now()`);
  const { rows } = await sql.query<{ count: number; waitS: number }>(
    `INSERT INTO "Throttle" (key, count, "resetsAt") VALUES ($1, 1, now() + make_interval(secs => $2))
     ON CONFLICT (key) DO UPDATE SET count = "Throttle".count + 1
     RETURNING count, ceil(extract(epoch FROM "resetsAt" - now()))::int AS "waitS"`,
    [keyOf(scope, subject), WINDOW_S],
  );
  const [row] = rows;
  if (!row || row.count <= LIMITS[scope]) return;
  const message = `Too many tries. Wait ${Math.ceil(row.waitS / 60)} min, then try again.`;
  throw new APIError("TOO_MANY_REQUESTS", { message }, { "retry-after": String(row.waitS) });
}

export async function forgetTries(sql: Sql, scope: Scope, subject: string): Promise<void> {
  await sql.query(`DELETE FROM "Throttle" WHERE key = $1`, [keyOf(scope, subject)]);
}
