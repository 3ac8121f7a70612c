import type { Address } from "@cachedeck/core/fleet/node";
import { type Connection, type ConnectionOptions, createConnection } from "mysql2/promise";

export interface Account {
  user: string;
  password: string;
}

export type Row = Record<string, unknown>;

export function mysqlUrl({ host, port }: Address, { user, password }: Account, schema?: string): string {
  const login = `${encodeURIComponent(user)}:${encodeURIComponent(password)}`;
  return `mysql://${login}@${host}:${port}${schema ? `/${schema}` : ""}`;
}

/** A plain client connection, as an application would open it. */
export async function connectTo(target: string | ConnectionOptions): Promise<Connection> {
  const connection = await createConnection({
    // Without TLS, a login fails while the server's password cache is cold unless its key may be fetched.
    allowPublicKeyRetrieval: true,
    ...(typeof target === "string" ? { uri: target } : target),
  });
  // A server that goes away under an idle connection fails its next statement; it must not crash the process.
  connection.on("error", () => {});
  return connection;
}

/** Runs the statements in order on a new connection and returns the rows of the last. */
export async function runSql<T = Row>(target: string | ConnectionOptions, ...statements: string[]): Promise<T[]> {
  const connection = await connectTo(target);
  try {
    let rows: unknown = [];
    for (const sql of statements) [rows] = await connection.query(sql);
    return Array.isArray(rows) ? rows : [];
  } finally {
    await connection.end().catch(() => connection.destroy());
  }
}
