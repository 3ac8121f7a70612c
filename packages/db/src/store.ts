import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import { type Prisma, PrismaClient } from "./generated/client.ts";
import { createJobs, type Jobs } from "./jobs.ts";
import { createSecrets, type Secrets } from "./secrets.ts";
import { CONNECT_TIMEOUT_MS } from "./session.ts";
import { openSignals, type Signals } from "./signals.ts";

/** A pool, or one client inside a transaction. */
export type Sql = Pick<pg.ClientBase, "query">;
/** The Prisma client, or one of its transactions. */
export type Entities = Prisma.TransactionClient;

export interface Store {
  prisma: PrismaClient;
  pool: pg.Pool;
  signals: Signals;
  jobs: Jobs;
  secrets: Secrets;
  close(): Promise<void>;
}

/** Prisma's own 2 s to begin and 5 s to end fail a sound change on a busy machine. */
const TRANSACTION_LIMITS_MS = { maxWait: 10_000, timeout: 30_000 };

export interface StoreOptions {
  databaseUrl: string;
  secret: string;
  /** Failures that no call is waiting for, such as an idle connection being cut. */
  onError?: (error: unknown) => void;
}

/** The driver hangs its whole connection on an error, and that must not be printed. */
function printMessage(error: unknown): void {
  console.error(String(error));
}

export async function openStore({ databaseUrl, secret, onError = printMessage }: StoreOptions): Promise<Store> {
  // Prisma shifts timestamps unless the session is in UTC. Compiling a plan over many partitions costs more than it saves.
  const pool = new pg.Pool({
    connectionString: databaseUrl,
    options: "-c timezone=UTC -c jit=off",
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    idleTimeoutMillis: 60_000,
    keepAlive: true,
  });
  pool.on("error", onError);
  // A client that is checked out reports a cut connection through its next query, but throws if nobody listens.
  pool.on("connect", (client) => client.on("error", () => {}));
  const prisma = new PrismaClient({ adapter: new PrismaPg(pool), transactionOptions: TRANSACTION_LIMITS_MS });
  const signals = await openSignals(databaseUrl, pool);
  const jobs = createJobs(databaseUrl, signals, onError);
  return {
    prisma,
    pool,
    signals,
    jobs,
    secrets: createSecrets(secret),
    async close(): Promise<void> {
      await Promise.all([jobs.close(), signals.close(), prisma.$disconnect()]);
      await pool.end();
    },
  };
}

/** Runs `work` on a connection of its own. */
export async function withConnection<Result>(pool: pg.Pool, work: (sql: Sql) => Promise<Result>): Promise<Result> {
  const client = await pool.connect();
  try {
    const result = await work(client);
    client.release();
    return result;
  } catch (error) {
    // Closing the connection rolls back, even where the connection is what failed.
    client.release(true);
    throw error;
  }
}

export function inTransaction<Result>(pool: pg.Pool, work: (sql: Sql) => Promise<Result>): Promise<Result> {
  return withConnection(pool, async (sql) => {
    await sql.query("BEGIN");
    const result = await work(sql);
    await sql.query("COMMIT");
    return result;
  });
}
