import { withClient } from "@cachedeck/db/session";

const PREFIX = "cachedeck-";

/** The name under which a service's connections show in PostgreSQL. */
export function applicationName(service: string): string {
  return PREFIX + service;
}

/** The services, on any machine, that are connected to this database now. */
export async function findRunningServices(databaseUrl: string): Promise<string[]> {
  const { rows } = await withClient(databaseUrl, (client) =>
    client.query<{ name: string }>(
      `SELECT DISTINCT split_part(application_name, '-', 2) AS name FROM pg_stat_activity
       WHERE datname = current_database() AND starts_with(application_name, $1) ORDER BY 1`,
      [PREFIX],
    ),
  );
  return rows.map(({ name }) => name);
}

export async function requireStopped(databaseUrl: string): Promise<void> {
  const running = await findRunningServices(databaseUrl);
  if (running.length > 0)
    throw new Error(`Stop Cachedeck first. Still connected to the database: ${running.join(", ")}.`);
}
