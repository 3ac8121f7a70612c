import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { Readable } from "node:stream";
import { readQueryCounts } from "@cachedeck/db/history/counts";
import { runSql } from "@cachedeck/lab/servers/client";
import { startMysql } from "@cachedeck/lab/servers/mysql";
import { startProxysql } from "@cachedeck/lab/servers/proxysql";
import { errorAnswer, rowsAnswer, SqlError } from "@cachedeck/lab/stand-in/wire/answers";
import { frame, HEADER_BYTES, lengthCoded, readPackets } from "@cachedeck/lab/stand-in/wire/packets";
import { keepIn } from "@cachedeck/lab/system/keep";
import { LOOPBACK } from "@cachedeck/lab/system/ports";
import { expect, onTestFailed, test } from "vitest";
import { openDeck, repeat } from "../testing/deck.ts";

const SQL = "SELECT v FROM counted WHERE id = 1";
/** The control service dies if its heap outgrows this. */
const HEAP_MB = 400;

const NOISE = Buffer.concat(Array.from({ length: 2000 }, (_, at) => createHash("sha256").update(`${at}`).digest()));
const ONE_COLUMN = rowsAnswer(["a"], []).subarray(0, -9);

/** Writes `start`, and then `piece` for as long as it is read. */
function endlessly(start: Buffer, piece: Buffer) {
  function* stream() {
    yield start;
    for (;;) yield piece;
  }
  return (client: Socket) => Readable.from(stream()).pipe(client);
}
/** Sequence numbers wrap at 256, so a multiple of that many packets can be repeated. */
const packets = (payload: Buffer, firstSequence: number) => frame(Array(2560).fill(payload), firstSequence);

/** What a node does in place of its greeting, or of its answer to a poll; or how it alters that answer. */
interface Vice {
  greet?(client: Socket): unknown;
  answer?(client: Socket): unknown;
  alter?(packet: string): string;
}

const VICES: Record<string, [code: string, Vice]> = {
  "greets with noise": ["not-mysql", { greet: (client) => client.write(NOISE) }],
  "greets endlessly": ["not-mysql", { greet: endlessly(NOISE, NOISE) }],
  "never greets": ["no-greeting", { greet() {} }],
  "never answers": ["timeout", { answer() {} }],
  "stops halfway": ["timeout", { answer: (client) => client.write(ONE_COLUMN) }],
  "answers with noise": ["unexpected-answer", { answer: endlessly(Buffer.from([9, 0, 0, 7]), NOISE) }],
  "answers another question": ["unexpected-answer", { answer: (client) => client.write(rowsAnswer(["a"], [["b"]])) }],
  "sends rows endlessly": ["answer-too-large", { answer: endlessly(ONE_COLUMN, packets(Buffer.from("\x01x"), 4)) }],
  "sends long rows endlessly": [
    "answer-too-large",
    { answer: endlessly(ONE_COLUMN, packets(Buffer.concat([lengthCoded(1000), Buffer.alloc(1000, "x")]), 4)) },
  ],
  "sends columns endlessly": [
    "answer-too-large",
    { answer: endlessly(frame([lengthCoded(2 ** 24 - 1)], 1), packets(ONE_COLUMN.subarray(9, -9), 2)) },
  ],
  "refuses with a NUL": [
    "statement-refused",
    { answer: (client) => client.write(errorAnswer(new SqlError(1045, "28000", "no\0pe"))) },
  ],
  "has a level that is no number": [
    "unexpected-answer",
    { alter: (packet) => packet.replace(/(?<=Query_Cache_Entries.)\d/s, "x") },
  ],
};

/** Passes for the ProxySQL at `adminUrl`, except while `isOn` says that it has its vice. */
async function startImpostor(adminUrl: string, { greet, answer, alter }: Vice, isOn: () => boolean) {
  const url = new URL(adminUrl);
  const target = { host: url.hostname, port: Number(url.port) };
  const clients = new Set<Socket>();
  const server = createServer({ noDelay: true }, async (client) => {
    clients.add(client.on("error", () => {}).on("close", () => clients.delete(client)));
    if (isOn() && greet) return greet(client.resume());
    const upstream = connect({ ...target, noDelay: true });
    client.on("close", () => upstream.destroy());
    client.on("data", (bytes) => {
      if (isOn() && greet) client.destroy();
      else if (isOn() && answer && bytes.includes("stats_mysql_query_digest", HEADER_BYTES)) answer(client);
      else upstream.write(bytes);
    });
    try {
      for await (const packet of readPackets(upstream)) {
        client.write(isOn() && alter ? Buffer.from(alter(packet.toString("latin1")), "latin1") : packet);
      }
    } catch {
      client.destroy();
    }
  }).listen(0, LOOPBACK);
  await once(server, "listening");
  url.port = server.address().port;
  return {
    url: url.href,
    async [Symbol.asyncDispose]() {
      for (const client of clients) client.destroy();
      await server[Symbol.asyncDispose]();
    },
  };
}

test("nodes that answer rubbish, endlessly or never are down with a cause, harm nothing, and come back", {
  timeout: 180_000,
}, async () => {
  await using stack = new AsyncDisposableStack();
  const kept = keepIn(stack);
  const deck = stack.adopt(await openDeck(), ({ close }) => close());
  const mysql = await kept(startMysql());
  await mysql.query("CREATE TABLE counted (id INT PRIMARY KEY, v INT) SELECT 1 id, 1 v");
  const honest = await kept(startProxysql({ backends: [mysql] }));
  const imitated = await kept(startProxysql({ backends: [mysql], standIn: true }));

  const main = new URL("../main.ts", import.meta.url).pathname;
  const control = spawn(process.execPath, [`--max-old-space-size=${HEAP_MB}`, main], {
    env: { ...process.env, ...deck.env },
  });
  const kill = () => void control.kill("SIGKILL");
  stack.defer(kill);
  // A test that times out never unwinds its stack.
  onTestFailed(kill);
  let log = "";
  for (const stream of [control.stdout, control.stderr]) stream.on("data", (text) => (log += text));

  let misbehaving = false;
  await deck.connect("shop", "honest", "proxysql", honest.adminUrl);
  for (const [name, [, vice]] of Object.entries(VICES)) {
    const { url } = stack.use(await startImpostor(imitated.adminUrl, vice, () => misbehaving));
    await deck.api.fleet.addNode({ cluster: "shop", name, engine: "proxysql", url });
  }
  await expect.poll(() => deck.store.prisma.nodeBaseline.count()).toBe(Object.keys(VICES).length + 1);
  const id = await deck.observe("shop", honest.clientUrl, SQL, "counted");
  const { clusterId } = await deck.api.queries.get({ id });

  let sent = 100;
  /** Each node's problem, or its health if it has none. Every look also sends traffic through the honest one. */
  async function states() {
    await runSql(honest.clientUrl, ...repeat(SQL, 3));
    sent += 3;
    const { items } = await deck.api.fleet.nodes({ name: "shop" });
    return Object.fromEntries(items.map(({ name, health, problem }) => [name, problem?.code ?? health]));
  }
  const every = (stateOf) => Object.fromEntries(Object.entries(VICES).map(([name, [code]]) => [name, stateOf(code)]));
  async function counted() {
    const range = { clusterId, queryIds: [id], fromMs: Date.now() - 600_000, toMs: Date.now() + 60_000 };
    return (await readQueryCounts(deck.store.pool, range)).get(id)?.calls;
  }

  misbehaving = true;
  await expect.poll(states, { interval: 200 }).toEqual({ honest: "up", ...every((code) => code) });
  await expect.poll(counted).toBe(sent);
  await deck.api.caches.set({ id, ttl: "100ms" });
  await expect.poll(() => honest.admin("SELECT cache_ttl FROM runtime_mysql_query_rules")).toHaveLength(1);

  misbehaving = false;
  await expect.poll(states, { interval: 200 }).toEqual({ honest: "up", ...every(() => "up") });
  await expect.poll(counted).toBe(sent);
  const records = log
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(records.filter(({ node }) => !(node in VICES))).toEqual([]);
});
