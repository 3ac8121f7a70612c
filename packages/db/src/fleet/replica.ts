import pg from "pg";

/** The first key of the advisory locks on clusters. The second is the cluster's id. */
const CLUSTER_LOCKS = 0x6364_0001;
/** A replica that has been silent for this long loses its clusters, even if its machine never closed the socket. */
const SILENCE = "10s";

export interface Heartbeat {
  clusterIds: number[];
  replicas: number;
}

/** One control service's own connection, which holds its clusters for as long as it lasts. */
export interface Replica {
  /** Shows that this replica is alive. Throws once the connection, and with it every cluster, is lost. */
  beat(): Promise<Heartbeat>;
  tryHold(clusterId: number): Promise<boolean>;
  release(clusterId: number): Promise<void>;
  close(): Promise<void>;
}

export async function openReplica(databaseUrl: string, id: string, onLost: () => void): Promise<Replica> {
  const client = new pg.Client({
    connectionString: databaseUrl,
    options: `-c idle_session_timeout=${SILENCE}`,
    application_name: `cachedeck-control-${id}`,
    connectionTimeoutMillis: 5000,
    query_timeout: 5000,
  });
  client.on("error", onLost);
  await client.connect();

  /** A query that timed out still occupies the connection, so later ones must fail at once and not queue behind it. */
  function query<Row extends object>(text: string, values: unknown[]): Promise<pg.QueryResult<Row>> {
    return client.query<Row>(text, values).catch(async (error: unknown) => {
      await client.end();
      throw error;
    });
  }

  return {
    async beat(): Promise<Heartbeat> {
      const { rows } = await query<Heartbeat>(
        `WITH mine AS (
           INSERT INTO "ControlReplica" VALUES ($1, now()) ON CONFLICT (id) DO UPDATE SET "seenAt" = now()
         ), gone AS (
           DELETE FROM "ControlReplica" WHERE id <> $1 AND "seenAt" < now() - interval '1 minute'
         )
         SELECT ARRAY(SELECT id FROM "Cluster" ORDER BY id) AS "clusterIds", count(*)::int + 1 AS replicas
         FROM "ControlReplica" JOIN pg_stat_activity ON application_name = 'cachedeck-control-' || id
         WHERE id <> $1`,
        [id],
      );
      return rows[0] as Heartbeat;
    },
    async tryHold(clusterId: number): Promise<boolean> {
      const { rows } = await query<{ held: boolean }>("SELECT pg_try_advisory_lock($1, $2) AS held", [
        CLUSTER_LOCKS,
        clusterId,
      ]);
      return rows[0]?.held === true;
    },
    async release(clusterId: number): Promise<void> {
      await query("SELECT pg_advisory_unlock($1, $2)", [CLUSTER_LOCKS, clusterId]);
    },
    async close(): Promise<void> {
      // The store may be the reason for closing, and then the row ages out by itself.
      await query(`DELETE FROM "ControlReplica" WHERE id = $1`, [id]).catch(() => {});
      await client.end();
    },
  };
}
