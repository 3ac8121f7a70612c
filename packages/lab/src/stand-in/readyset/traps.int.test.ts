// With READYSET_BIN set these run against the real program, which is what keeps the stand-in honest.
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { connectTo, runSql } from "../../servers/client.ts";
import { type MysqlServer, startMysql } from "../../servers/mysql.ts";
import { type ReadysetServer, startReadyset } from "../../servers/readyset.ts";

const SHAPE = "SELECT qty FROM items WHERE id = ?";
const READ = SHAPE.replace("?", "1");

let mysql: MysqlServer;
let node: ReadysetServer;

beforeAll(async () => {
  mysql = await startMysql();
  await mysql.query("CREATE TABLE items (id INT PRIMARY KEY, qty INT)");
  node = await startReadyset({ backend: mysql });
});
afterAll(() => Promise.all([node.stop(), mysql.stop()]));
beforeEach(async () => {
  await mysql.query("REPLACE INTO items VALUES (1, 10)");
  await node.query("DROP ALL SHALLOW CACHES");
});

const create = (name: string, source = SHAPE, options = "POLICY TTL 60 SECONDS") =>
  node.query<{ query_id: string }>(`CREATE SHALLOW CACHE ${options} ${name} FROM ${source}`);
const caches = () => node.query("SELECT name, ttl_ms FROM readyset.shallow_caches ORDER BY name");

test("deep caches, listed text and prepared admin statements are refused", async () => {
  await expect(node.query(`CREATE DEEP CACHE a FROM ${SHAPE}`)).rejects.toThrow("shallow-only mode");
  await expect(
    create(
      "a",
      SHAPE.replace("?", () => "$1"),
    ),
  ).rejects.toThrow("Unknown column '$1'");
  const connection = await connectTo(node.url);
  onTestFinished(() => connection.destroy());
  await expect(connection.execute("SHOW CACHES")).rejects.toMatchObject({ errno: 1064 });
});

test("a client with no database or an unknown one is cut off", async () => {
  for (const url of [node.url.replace(/\/shop$/, ""), `${node.url}_none`]) {
    await expect(runSql(url, "SHOW READYSET VERSION")).rejects.toMatchObject({ fatal: true });
  }
});

test("CREATE silently replaces a cache with the same name or the same query", async () => {
  await create("a", "SELECT id FROM items");
  await create("b");
  await create("a");
  expect(await caches()).toEqual([{ name: "a", ttl_ms: 60_000 }]);
});

test("entries are shared by all accounts and outlast writes, and anything at all is cached", async () => {
  await create("a");
  await node.query(READ, "UPDATE items SET qty = 11");
  expect(await runSql(node.urlFor("mobile"), READ)).toEqual([{ qty: 10 }]);
  await create("b", "SELECT UUID() FROM items");
  expect(await node.query("SELECT UUID() FROM items")).toEqual(await node.query("SELECT UUID() FROM items"));
});

test("transactions and some SETs bypass a cache, and ALWAYS publishes a rolled-back value", async () => {
  await create("a");
  await node.query(READ, "UPDATE items SET qty = 11");
  expect(await node.query("BEGIN", READ)).toEqual([{ qty: 11 }]);
  expect(await node.query("SET @x = 1", READ)).toEqual([{ qty: 11 }]);
  await create("a", SHAPE, "POLICY TTL 60 SECONDS ALWAYS");
  await node.query("BEGIN", "UPDATE items SET qty = 99", READ, "ROLLBACK");
  expect(await node.query(READ)).toEqual([{ qty: 99 }]);
});

test("a hit on an ageing entry refreshes it in the background", async () => {
  await create("a", SHAPE, "POLICY TTL 600 SECONDS REFRESH 50 MILLISECONDS");
  await node.query(READ, "UPDATE items SET qty = 11");
  await expect.poll(() => node.query(READ)).toEqual([{ qty: 11 }]);
});

test("a statement prepared before its cache never uses it, and one prepared after breaks when it is dropped", async () => {
  const [early, late] = await Promise.all([connectTo(node.url), connectTo(node.url)]);
  onTestFinished(() => void [early.destroy(), late.destroy()]);
  await early.execute(SHAPE, [1]);
  await create("a");
  await late.execute(SHAPE, [1]);
  await mysql.query("UPDATE items SET qty = 11");
  expect((await early.execute(SHAPE, [1]))[0]).toEqual([{ qty: 11 }]);
  expect((await late.execute(SHAPE, [1]))[0]).toEqual([{ qty: 10 }]);
  await node.query("DROP CACHE a");
  await expect(late.execute(SHAPE, [1])).rejects.toThrow("Existing caches do not satisfy");
});

test("a restart forgets a cache made from an id, and brings a dropped one back with its old TTL", async () => {
  const [made] = await create("from_id", "SELECT id FROM items");
  await create("from_id", made?.query_id);
  await create("dropped");
  await node.query("DROP CACHE dropped");
  await create("dropped", SHAPE, "POLICY TTL 90 SECONDS");
  await node.restart();
  await expect.poll(caches).toEqual([{ name: "dropped", ttl_ms: 60_000 }]);
});
