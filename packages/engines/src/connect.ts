import type { EngineName } from "@cachedeck/core/fleet/node";
import type { Connect } from "./engine.ts";
import { connectMysql } from "./mysql/connect.ts";
import { connectProxysql } from "./proxysql/connect.ts";
import { connectReadyset } from "./readyset/connect.ts";

export const ENGINES: Record<EngineName, Connect> = {
  proxysql: connectProxysql,
  readyset: connectReadyset,
  mysql: connectMysql,
};
