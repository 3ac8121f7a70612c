import { createTestCaller } from "@cachedeck/api/testing";
import type { EngineName } from "@cachedeck/core/fleet/node";
import { OBSERVED_STATEMENTS } from "@cachedeck/core/safety/conduct";
import type { Store } from "@cachedeck/db/store";
import { openTestStore, TEST_SECRET } from "@cachedeck/db/testing";
import { runSql } from "@cachedeck/lab/servers/client";
import { waitFor } from "@cachedeck/lab/system/wait";
import { pino } from "pino";
import { runControl } from "../control.ts";

/** A store, the API as an admin, and short cuts that the control service's tests share. */
export interface Deck {
  store: Store;
  api: ReturnType<typeof createTestCaller>;
  /** The settings for a control service on this store, polling once a second. */
  env: Record<string, string>;
  /** Runs a control service in this process until the deck is closed. */
  startControl(): void;
  /** Makes the cluster if need be, adds the node, waits for its first poll and returns its id. */
  connect(cluster: string, name: string, engine: EngineName, url: string): Promise<number>;
  /** Waits until a query whose text holds `part` has been judged, and returns its id. */
  queryId(cluster: string, part: string): Promise<number>;
  /** Sends `sql` through `url` often enough for its account to count as observed, and returns the query's id. */
  observe(cluster: string, url: string, sql: string, part: string): Promise<number>;
  close(): Promise<void>;
}

export function repeat(sql: string, times: number): string[] {
  return Array.from({ length: times }, () => sql);
}

export async function openDeck(): Promise<Deck> {
  const store = await openTestStore();
  const api = createTestCaller(store, "admin");
  const env = { DATABASE_URL: store.databaseUrl, CACHEDECK_SECRET: TEST_SECRET, CACHEDECK_POLL_INTERVAL: "1s" };
  const closing = new AbortController();
  const controls: Promise<void>[] = [];

  function queryId(cluster: string, part: string): Promise<number> {
    const where = { cluster: { name: cluster }, text: { contains: part }, proxied: true };
    return waitFor(`the query ${part}`, async () => (await store.prisma.query.findFirst({ where }))?.id);
  }

  return {
    store,
    api,
    env,
    queryId,
    startControl(): void {
      controls.push(runControl({ ...process.env, ...env }, pino({ level: "error" }), closing.signal));
    },
    async connect(cluster: string, name: string, engine: EngineName, url: string): Promise<number> {
      if (!(await api.fleet.clusters()).some((each) => each.name === cluster)) {
        await api.fleet.createCluster({ name: cluster });
      }
      const { id: nodeId } = await api.fleet.addNode({ cluster, name, engine, url });
      await waitFor(`the first poll of ${name}`, () => store.prisma.nodeBaseline.findUnique({ where: { nodeId } }));
      return nodeId;
    },
    async observe(cluster: string, url: string, sql: string, part: string): Promise<number> {
      await runSql(url, ...repeat(sql, OBSERVED_STATEMENTS));
      const id = await queryId(cluster, part);
      await waitFor(`the account of ${part} to count as observed`, async () => {
        const { options } = await api.queries.get({ id });
        return options.every(({ reasons }) => reasons.every(({ code }) => code !== "not-observed"));
      });
      return id;
    },
    async close(): Promise<void> {
      closing.abort();
      await Promise.all(controls);
      await store.close();
    },
  };
}
