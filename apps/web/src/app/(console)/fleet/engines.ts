import type { EngineName } from "@cachedeck/core/fleet/node";

interface EngineWords {
  label: string;
  address: string;
  port: number;
  account: string;
}

/** How the connect form speaks of each engine. */
export const ENGINE_WORDS: Record<EngineName, EngineWords> = {
  proxysql: {
    label: "ProxySQL",
    address: "Admin address",
    port: 6032,
    account: "An account from admin-admin_credentials. The one named admin works only from the proxy's own machine.",
  },
  readyset: {
    label: "Readyset",
    address: "SQL address",
    port: 3307,
    account: "Any account that Readyset lets in and that can read the application's schemas.",
  },
  mysql: {
    label: "MySQL or MariaDB",
    address: "Address",
    port: 3306,
    account: "The monitoring account. It reads statistics and no application data.",
  },
};
