import { fingerprint } from "@cachedeck/core/sql/fingerprint";
import { QueryMatcher } from "@cachedeck/core/sql/matcher";
import { connectTo } from "@cachedeck/lab/servers/client";
import { startMysql } from "@cachedeck/lab/servers/mysql";
import { findRealProxy } from "@cachedeck/lab/servers/proxy-process";
import { startProxysql } from "@cachedeck/lab/servers/proxysql";
import { expect, onTestFinished, test } from "vitest";
import { connectProxysql } from "../proxysql/connect.ts";
import { connectMysql } from "./connect.ts";
import recorded from "./fixtures/statements.json" with { type: "json" };
import { FLAVOUR, OPTIONS, targetOf } from "./testing.ts";

test.runIf(findRealProxy("proxysql")).for([FLAVOUR, "mariadb"] as const)(
  "statements sent through real ProxySQL get their own figures from %s",
  async (flavour, { annotate }) => {
    const server = await startMysql({ flavour, args: ["--performance-schema=ON"] });
    onTestFinished(() => server.stop());
    const proxysql = await startProxysql({ backends: [server] });
    onTestFinished(() => proxysql.stop());
    const backend = await connectMysql(targetOf(server.monitorUrl), OPTIONS);
    const proxy = await connectProxysql(targetOf(proxysql.adminUrl), OPTIONS);
    const app = await connectTo(proxysql.clientUrl);
    if (proxy.role !== "proxy") throw new Error("ProxySQL is a proxy");

    // Statements run one at a time, so whichever digest is new belongs to the last. They need no tables to get one.
    await app.query("SELECT 'connected' FROM DUAL WHERE 1");
    let poll = await backend.poll(null);
    const digests = [];
    for (const { sql, proxysql: text } of recorded.statements) {
      await app.query(sql).catch(() => undefined);
      poll = await backend.poll(poll.baseline);
      digests.push(...poll.texts.map((digest) => ({ ...digest, sql, query: fingerprint(text) })));
    }
    const { texts } = await proxy.poll(null, new Set());
    const queries = texts.map(({ text }) => fingerprint(text));
    const matcher = new QueryMatcher();
    for (const [id, { schema, text, truncated }] of texts.entries()) matcher.add(id, schema, text, truncated);
    await Promise.all([app.end(), proxy.close(), backend.close()]);

    let joined = 0;
    for (const { schema, text, truncated, sql, query } of digests) {
      const id = matcher.match(schema, text, truncated);
      if (typeof id !== "number") continue;
      expect(queries[id], sql).toBe(query);
      joined++;
    }
    await annotate(`${joined} of ${digests.length} joined`);
    expect(joined / recorded.statements.length).toBeGreaterThan(0.95);
  },
);
