import { expect, test } from "vitest";
import { OPTIONS, ruleFor, targetOf } from "../contract/harness.ts";
import { StatementError } from "../wire/failures.ts";
import type { Cell, Session } from "../wire/session.ts";
import { CacheBatch } from "./apply.ts";
import { Identifier } from "./identify.ts";
import { Inventory } from "./inventory.ts";
import { readCaches, refusalIn } from "./lists.ts";
import { cacheName } from "./mark.ts";
import { type Baseline, pollNode } from "./poll.ts";
import { readProfile } from "./profile.ts";
import { traitsOf } from "./refusals.ts";
import { featuresOf, readStatus } from "./server.ts";

// The answers here have the shapes that other releases' sources give, or that 1.26 gave in states that are slow to reach.
const TARGET = targetOf("mysql://app:secret@127.0.0.1:3307/shop");
const TEXT = "SELECT `shop`.`items`.`qty` FROM `shop`.`items` WHERE (`shop`.`items`.`id` = $1)";

/** A node that answers statements by how they start, and refuses the rest. */
function scripted(version: string, answers: Record<string, Cell[][]>) {
  const queryArrays = async (sql: string) => {
    const rows = Object.entries(answers).find(([start]) => sql.startsWith(start))?.[1];
    if (!rows) throw new StatementError(TARGET, 1064, "You have an error in your SQL syntax");
    return rows;
  };
  const server = { session: { queryArrays } as Session, version, features: featuresOf(version) };
  const identifier = new Identifier(server, "shop");
  const { installationId } = OPTIONS;
  return { id: "", server, identifier, installationId, inventory: new Inventory(server, identifier, installationId) };
}

test("1.12 has deep caches only, made without naming a kind, and a failed build says why", async () => {
  const answers: Record<string, Cell[][]> = {
    "SHOW READYSET STATUS": [["Status", "Online"]],
    "SHOW CACHES": [],
    "SHOW PROXIED QUERIES": [["q_1", TEXT, "yes", "3"]],
    "EXPLAIN CREATE CACHE": [["q_1", TEXT, "yes"]],
    "CREATE CACHE CONCURRENTLY": [["7"]],
    "SHOW READYSET MIGRATION STATUS 7": [["Pending"]],
  };
  const node = scripted("stable-250227", answers);
  const traits = traitsOf(node.server.features, await readStatus(node.server.session));
  expect(traits.kinds).toEqual(["deep"]);
  const { texts } = await pollNode(node, null, new Set());
  expect(texts).toMatchObject([{ digest: "q_1", schema: "shop", text: TEXT.replace("$1", "?"), lifetimeCalls: 3 }]);

  const changes = texts.map((text) => ({ action: "create" as const, rule: ruleFor(text, { kind: "deep" }) }));
  const apply = () => new CacheBatch({ ...node, traits, dryRun: false }).apply(changes);
  expect((await apply()).failures).toEqual([]);
  expect(await node.inventory.list()).toMatchObject([{ digest: "q_1", status: "building" }]);
  answers["SHOW READYSET MIGRATION STATUS 7"] = [["Failed with error: out of memory"]];
  expect(await node.inventory.list()).toEqual([]);
  expect((await apply()).failures[0]?.problem.message).toContain("out of memory");
});

test("a retired cache is dropped though the node has forgotten its id", async () => {
  const name = cacheName(
    OPTIONS.installationId,
    { cacheId: 1, digest: "q_1", schema: "shop" },
    { kind: "ttl", ttlMs: 0, refreshMs: null },
  );
  const answers = {
    "SHOW CACHES": [["q_1", name, TEXT, "shallow, ttl 0 ms, coalesce 0 ms", "0"]],
    "EXPLAIN CREATE": [["q_1", TEXT, "cached"]],
    "CREATE SHALLOW CACHE": [],
    "DROP CACHE": [],
  };
  const node = scripted("stable-260528", answers);
  const { queryArrays } = node.server.session;
  let isKnown = false;
  node.server.session.queryArrays = (sql) => {
    if (sql.endsWith("FROM q_1") && !isKnown) throw new StatementError(TARGET, 1105, "No query known by id q_1");
    isKnown ||= sql.startsWith("CREATE");
    if (sql.startsWith("DROP")) answers["SHOW CACHES"] = [];
    return queryArrays(sql);
  };
  const { failures, statements } = await new CacheBatch({ ...node, dryRun: false }).apply([
    { action: "drop", ref: name },
  ]);
  expect(failures).toEqual([]);
  expect(statements.slice(-2)).toEqual([expect.stringMatching(/FROM q_1$/), `DROP CACHE \`${name}\``]);
});

test.each([
  ["fallback allowed", { kind: "deep", options: [] }],
  ["no fallback", { kind: "deep", options: ["no fallback"] }],
  [
    "shallow, ttl 30000 ms, refresh every 10000 ms, coalesce 0 ms",
    { ttlMs: 30_000, refreshMs: 10_000, options: ["refresh every 10000 ms"] },
  ],
  [
    "shallow, until write, ttl 4 ms, refresh 2 ms, coalesce 5000 ms, adaptive",
    { kind: "ttl", options: ["until write", "adaptive"] },
  ],
])("reads the properties %j, with metrics off", async (properties, expected) => {
  const { server } = scripted("", { "SHOW CACHES": [["q_1", "c", TEXT, properties]] });
  expect(await readCaches(server)).toMatchObject([{ ...expected, count: 0n }]);
});

test.each([
  ["pending", null],
  ["no", "Readyset gives no reason"],
  ["skipped: uses NOW()", "uses NOW()"],
  [
    "unsupported: Server error: `ERROR HY000 (1525): Incorrect DATE value: 'hunter2''",
    "MySQL error 1525: Incorrect DATE value: …",
  ],
  ["unsupported: LIMIT 4242 on t2", "LIMIT ? on t2"],
])("the status %j gives a reason with no literal", (support, reason) => {
  expect(refusalIn(support)).toBe(reason);
});

test("in verbose log mode a cache is still counted, and the profile says what is missing", async () => {
  const answers: Record<string, Cell[][]> = {
    "SHOW READYSET STATUS": [["Replication Status", "Disabled"]],
    "SHOW CACHES": [["q_1", "c", TEXT, "shallow, ttl 600000 ms, refresh 300000 ms, coalesce 5000 ms", "0"]],
    "SHOW PROXIED": [["q_2", "SELECT $1", "yes", "0"]],
    "EXPLAIN CREATE SHALLOW": [["q_1", TEXT, "cached"]],
    "SELECT query_id, hits": [["q_1", "0", "0", "0"]],
    "SELECT query_id": [],
  };
  const node = scripted("stable-260528", answers);
  const { baseline } = await pollNode(node, null, new Set());
  answers["SELECT query_id, hits"] = [["q_1", "90", "10", "0"]];
  const { deltas } = await pollNode(node, baseline as Baseline, new Set());
  expect(deltas).toMatchObject([{ digest: "q_1", hits: 90, misses: 10, hitTimeUs: null }]);
  expect((await readProfile(node.server, TARGET, 0)).limits).toMatchObject([{ code: "query-log-mode" }]);
});

test("a snapshot shows its progress", async () => {
  const { server } = scripted("stable-260528", {
    "SHOW READYSET STATUS": [
      ["Status", "Snapshot In Progress"],
      ["Replication Status", "Running"],
    ],
    "SHOW READYSET TABLES": [
      ["`hr`.`employees`", "Snapshotting", "36.91%"],
      ["`shop`.`orders`", "Online", ""],
    ],
  });
  expect((await readProfile(server, TARGET, 0)).replication).toEqual({
    state: "snapshotting",
    detail: "1 of 2 tables copied. `hr`.`employees` 36.91%",
  });
});
