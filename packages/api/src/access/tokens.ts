import { hasRole, type Role } from "@cachedeck/core/access/role";
import type { Sql } from "@cachedeck/db/store";
import type { Caller } from "../trpc.ts";
import { hashSecret } from "./secret.ts";

/** "Last used" is only this exact, so that a busy token does not cost a write for each call. */
const LAST_USED_STEP_MS = 5 * 60_000;

export function storedToken(token: string): { hash: string; hint: string } {
  return { hash: hashSecret(token), hint: token.slice(-4) };
}

interface TokenRow {
  id: number;
  role: Role;
  expiresAt: Date | null;
  lastUsedAt: Date | null;
  email: string;
  ownerRole: Role;
}

/** One indexed read and no cache, so a revoked token or a lowered role holds from the next call on every replica. */
export async function findTokenCaller(sql: Sql, token: string, via: Caller["via"]): Promise<Caller | null> {
  const { rows } = await sql.query<TokenRow>(
    `SELECT t.id, t.role, t."expiresAt", t."lastUsedAt", u.email, u.role AS "ownerRole"
     FROM "ApiToken" t JOIN "User" u ON u.id = t."userId"
     WHERE t.hash = $1 AND (t."expiresAt" IS NULL OR t."expiresAt" > now())`,
    [hashSecret(token)],
  );
  const [row] = rows;
  if (!row) return null;
  if (Date.now() - (row.lastUsedAt?.getTime() ?? 0) > LAST_USED_STEP_MS) {
    await sql.query(`UPDATE "ApiToken" SET "lastUsedAt" = now() WHERE id = $1`, [row.id]);
  }
  const role = hasRole(row.ownerRole, row.role) ? row.role : row.ownerRole;
  return { name: row.email, via, role, expiresAt: row.expiresAt ?? undefined };
}
