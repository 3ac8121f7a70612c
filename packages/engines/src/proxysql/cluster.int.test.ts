import type { RuleChange } from "@cachedeck/core/caches/rule";
import { type ProxysqlServer, startProxysqlCluster } from "@cachedeck/lab/servers/proxysql";
import { afterEach, expect, test } from "vitest";
import { lookup, mustApply, OPTIONS, targetOf } from "../contract/harness.ts";
import type { ProxyConnection } from "../engine.ts";
import { connectProxysql } from "./connect.ts";

const LOAD = "LOAD MYSQL QUERY RULES TO RUNTIME";

let writer: ProxysqlServer;
let peer: ProxysqlServer;
let proxy: ProxyConnection;

async function startCluster(variables = {}) {
  [writer, peer] = (await startProxysqlCluster({ backends: [], variables })) as [ProxysqlServer, ProxysqlServer];
  proxy = await connectProxysql(targetOf(writer.adminUrl), OPTIONS);
}

afterEach(async () => {
  await proxy.close();
  await Promise.all([writer.stop(), peer.stop()]);
});

function create(cacheId: number): RuleChange {
  const variant = { digest: `0x${String(cacheId).padStart(16, "A")}`, schema: "shop", account: "app" };
  return {
    action: "create",
    rule: { ...variant, cacheId, text: lookup("x", "?"), kind: "ttl", ttlMs: 5000, refreshMs: null },
  };
}

const rulesOn = (server: ProxysqlServer) => server.admin("SELECT rule_id,attributes FROM runtime_mysql_query_rules");
const setOnPeer = (name: string, value: number) =>
  peer.admin(
    `UPDATE global_variables SET variable_value='${value}' WHERE variable_name='${name}'`,
    "LOAD ADMIN VARIABLES TO RUNTIME",
  );

test("100 quick changes through one node lose none, with a reconnection halfway", async () => {
  // ProxySQL's default. The lab's is a tenth of that.
  await startCluster({ "admin-cluster_check_interval_ms": "1000" });
  expect((await proxy.readProfile()).peers.map(({ port }) => port).sort()).toEqual(
    [writer.adminPort, peer.adminPort].sort(),
  );
  for (let cacheId = 1; cacheId <= 100; cacheId++) {
    if (cacheId === 50) {
      await proxy.close();
      proxy = await connectProxysql(targetOf(writer.adminUrl), OPTIONS);
    }
    await mustApply(proxy, create(cacheId));
  }
  await mustApply(proxy, { action: "remove", ref: "-1001" });
  const rules = await rulesOn(writer);
  expect(rules).toHaveLength(99);
  await expect.poll(() => rulesOn(peer)).toEqual(rules);
});

test("a peer that copied an earlier change of the same second still gets the next", async () => {
  await startCluster();
  for (const cacheId of [1, 2, 3, 4]) {
    await mustApply(proxy, create(cacheId));
    await expect.poll(() => rulesOn(peer), { interval: 10 }).toHaveLength(cacheId);
  }
});

test("a peer's unloaded rule, inactive rule or pending variable blocks until it is cleared", async () => {
  await startCluster();
  await peer.admin("INSERT INTO mysql_query_rules (rule_id,active,delay) VALUES (7,1,5),(8,0,5)");
  const name = `${peer.host}:${peer.adminPort}`;
  expect((await proxy.apply([create(1)])).blocked).toMatchObject({
    code: "peer-edits",
    edits: [`${name}: Not loaded: Rule 7 added: active=1, delay=5`, `${name}: Inactive: Rule 8 added: delay=5`],
  });
  expect(await rulesOn(writer)).toEqual([]);
  await peer.admin("DELETE FROM mysql_query_rules");
  await mustApply(proxy, create(1));

  await peer.admin("UPDATE global_variables SET variable_value='1234' WHERE variable_name='mysql-long_query_time'");
  await expect(proxy.changeSetting("mysql-query_cache_size_MB", "64")).rejects.toThrow(
    `mysql-long_query_time on ${name}`,
  );
});

test("a rule loaded on a peer and not yet copied is never overwritten", async () => {
  await startCluster();
  await setOnPeer("admin-cluster_check_interval_ms", 300_000);
  await writer.admin(
    "UPDATE global_variables SET variable_value='1000' WHERE variable_name='admin-cluster_mysql_query_rules_diffs_before_sync'",
    "LOAD ADMIN VARIABLES TO RUNTIME",
  );
  await peer.admin("INSERT INTO mysql_query_rules (rule_id,active,delay) VALUES (7,1,5)", LOAD);
  const { blocked } = await proxy.apply([create(1)]);
  expect(blocked?.code).toBe("cluster-split");
  expect(blocked?.edits[1]).toContain("Rule 7 deleted");
});

test("a peer that cannot be checked blocks, until it is back or a person agrees", async () => {
  await startCluster();
  await mustApply(proxy, create(1));
  await peer.kill();
  const { blocked } = await proxy.apply([create(2)]);
  expect(blocked?.code).toBe("peer-unreachable");
  expect((await proxy.apply([create(2)], { override: blocked?.edits })).blocked).toBeNull();
  await peer.restart();
  await mustApply(proxy, create(3));
  await expect.poll(() => rulesOn(peer)).toHaveLength(3);
});
