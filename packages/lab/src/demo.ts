import type { EngineName } from "@cachedeck/core/fleet/node";
import type { OnProgress } from "./install/cache.ts";
import { type Mailpit, startMailpit } from "./servers/mailpit.ts";
import { type MysqlServer, startMysql } from "./servers/mysql.ts";
import { type ProxysqlServer, startProxysql } from "./servers/proxysql.ts";
import { type ReadysetServer, startReadyset } from "./servers/readyset.ts";
import { loadShop } from "./shop/load.ts";
import { startTraffic, type Traffic } from "./shop/traffic.ts";
import { type Keep, keepIn } from "./system/keep.ts";

const OUTLET_SHARE = 0.15;

export interface DemoCluster {
  name: string;
  nodes: { name: string; engine: EngineName; url: string }[];
}

export interface DemoOptions {
  onProgress?: OnProgress;
  /** Calls a second to the shop cluster. The outlet gets 15% as many again. */
  qps?: number;
}

export interface DemoFleet {
  clusters: DemoCluster[];
  smtpUrl: string;
  inboxUrl: string;
  shop: Shop;
  mailpit: Mailpit;
  stop(): Promise<void>;
}

interface Shop {
  mysql: MysqlServer;
  proxies: ProxysqlServer[];
  readyset: ReadysetServer;
  traffic: Traffic;
}

export async function startDemoFleet({ onProgress = () => {}, qps = 150 }: DemoOptions = {}): Promise<DemoFleet> {
  const running = new AsyncDisposableStack();
  const keep = keepIn(running);
  const stop = (): Promise<void> => running.disposeAsync();

  const parts = [
    startShop(keep, qps, onProgress),
    keep(startMailpit({ onProgress })),
    // conda-forge has no MariaDB server, so a machine without apt may have none. The demo is still worth running.
    startOutlet(keep, qps * OUTLET_SHARE, onProgress).catch((error: Error) => {
      onProgress(`Leaving out the MariaDB cluster: ${error.message}`);
      return [];
    }),
  ] as const;
  await Promise.allSettled(parts);
  const [shop, mailpit, outlet] = await Promise.all(parts).catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  return {
    clusters: [describeShop(shop), ...outlet],
    smtpUrl: mailpit.smtpUrl,
    inboxUrl: mailpit.webUrl,
    shop,
    mailpit,
    stop,
  };
}

async function startShop(keep: Keep, qps: number, onProgress: OnProgress): Promise<Shop> {
  onProgress("Starting MySQL 8.4");
  const mysql = await keep(startMysql({ onProgress }));
  onProgress("Loading the sample shop and starting the proxies");
  const proxysql = (): Promise<ProxysqlServer> => keep(startProxysql({ backends: [mysql], readWriteSplit: true }));
  const [readyset, , ...proxies] = await Promise.all([
    keep(startReadyset({ backend: mysql })),
    loadShop(mysql),
    proxysql(),
    proxysql(),
  ]);
  if (!proxies[0].real) onProgress("ProxySQL is not installed (PROXYSQL_BIN), so a stand-in takes its place");
  if (!readyset.real) onProgress("Readyset is not installed (READYSET_BIN), so a stand-in takes its place");

  // The load would otherwise lead the first screen of queries.
  await mysql.query("TRUNCATE performance_schema.events_statements_summary_by_digest");
  const urls = proxies.map((proxy) => proxy.clientUrl);
  // ProxySQL counts each prepare as a call, so a pool that kept preparing would turn the cluster's figures into bounds.
  const traffic = await keep(
    startTraffic({ urls, keepsConnections: true, urlsByAccount: { mobile: [readyset.url] }, qps }),
  );
  return { mysql, proxies, readyset, traffic };
}

/** Many screens show a node's name and nothing else, so the name owns up to a stand-in. */
function nodeName(name: string, { real }: { real: boolean }): string {
  return real ? name : `${name}-stand-in`;
}

function describeShop({ mysql, proxies, readyset }: Shop): DemoCluster {
  return {
    name: "shop",
    nodes: [
      { name: "mysql", engine: "mysql", url: mysql.monitorUrl },
      ...proxies.map((proxy, index) => ({
        name: nodeName(`proxysql-${index + 1}`, proxy),
        engine: "proxysql" as const,
        url: proxy.adminUrl,
      })),
      { name: nodeName("readyset", readyset), engine: "readyset", url: readyset.urlFor("mobile") },
    ],
  };
}

/** A small site with no proxy, on MariaDB with its query cache on. */
async function startOutlet(keep: Keep, qps: number, onProgress: OnProgress): Promise<DemoCluster[]> {
  const args = [
    "--query-cache-type=ON",
    "--query-cache-size=16M",
    "--performance-schema-instrument=stage/sql/Waiting for query cache lock=ON",
  ];
  const mariadb = await keep(startMysql({ flavour: "mariadb", args, onProgress }));
  await loadShop(mariadb);
  await mariadb.query("TRUNCATE performance_schema.events_statements_summary_by_digest");
  await keep(startTraffic({ urls: [mariadb.urlFor("app")], qps, seed: 2, only: ["storefront", "checkout"] }));
  return [{ name: "outlet", nodes: [{ name: "mariadb", engine: "mysql", url: mariadb.monitorUrl }] }];
}
