import type { Address } from "@cachedeck/core/fleet/node";
import type { ProxyRun } from "../../servers/proxy-process.ts";
import type { ProxysqlConfig } from "../../servers/proxysql-config.ts";
import { listen } from "../wire/listener.ts";
import { AdminFace } from "./admin-port.ts";
import { clientFace } from "./client-port.ts";
import { ClusterSync } from "./cluster.ts";
import { Configuration } from "./configuration.ts";
import { QueryCache } from "./query-cache.ts";
import { Statistics } from "./statistics.ts";

interface StandInOptions {
  admin: Address;
  client: Address;
  config: ProxysqlConfig;
  diskFile: string;
}

/** Stands in for ProxySQL 2.7 in the demo and in tests, faults included. Not for production. */
export async function startProxysqlStandIn(options: StandInOptions): Promise<ProxyRun> {
  const config = new Configuration(options.diskFile, options.config);
  const cache = new QueryCache(() => Number(config.variable("mysql-query_cache_size_MB")) * 2 ** 20);
  const proxy = { config, cache, stats: new Statistics(), clientPort: options.client.port };
  const cluster = new ClusterSync(config);
  const admin = new AdminFace(proxy, cluster);
  const listeners = await Promise.all([listen(options.admin, admin), listen(options.client, clientFace(proxy))]);
  cluster.join();

  return {
    pid: null,
    freeze(): void {
      cluster.leave();
      for (const listener of listeners) listener.freeze();
    },
    thaw(): void {
      cluster.join();
      for (const listener of listeners) listener.thaw();
    },
    async kill(): Promise<void> {
      cluster.leave();
      await Promise.all(listeners.map((listener) => listener.close()));
      if (!config.db.isOpen) return;
      config.db.close();
      admin.close();
    },
  };
}
