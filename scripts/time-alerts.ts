import { setTimeout as sleep } from "node:timers/promises";
import { ensureAdmin } from "@cachedeck/api/access/bootstrap";
import { createTestCaller } from "@cachedeck/api/testing";
import { startScratchPostgres } from "@cachedeck/db/embedded/scratch";
import { migrate } from "@cachedeck/db/migrate";
import { openStore } from "@cachedeck/db/store";
import { connectTo } from "@cachedeck/lab/servers/client";
import { type Mail, startMailpit } from "@cachedeck/lab/servers/mailpit";
import { startMysql } from "@cachedeck/lab/servers/mysql";
import { startProxysql } from "@cachedeck/lab/servers/proxysql";
import { type Child, startChild } from "@cachedeck/lab/system/child";
import { waitFor } from "@cachedeck/lab/system/wait";

const GAP_MS = 20;
const MAX_CALLS = 30_000;
/** With one key, a tenth of the calls unique gives 90% hits. Nine tenths give 10%. */
const UNIQUE_IN_TEN = { usual: 1, broken: 9 };
const secret = "a secret for this measurement only";

await using postgres = await startScratchPostgres();
await migrate(postgres.url);
const store = await openStore({ databaseUrl: postgres.url, secret });
await ensureAdmin(store.prisma, { email: "admin@example.com" });
const api = createTestCaller(store, "admin");
const [mysql, mailpit] = await Promise.all([startMysql(), startMailpit()]);
await mysql.query("CREATE TABLE products (id INT PRIMARY KEY, name TEXT) SELECT 1 id, 'Kettle' name");
const proxy = await startProxysql({ backends: [mysql] });
console.log(`50 calls a second through ${proxy.real ? "real ProxySQL" : "the stand-in"}, polled every 5 s.`);

function startControl(): Promise<Child> {
  const env = {
    ...process.env,
    CACHEDECK_POLL_INTERVAL: "5s",
    DATABASE_URL: postgres.url,
    CACHEDECK_SECRET: secret,
    SMTP_URL: mailpit.smtpUrl,
  };
  const probe = (): Promise<unknown> => store.prisma.controlReplica.findFirstOrThrow();
  return startChild(process.execPath, ["../apps/control/src/main.ts"], { cwd: import.meta.dirname, env, probe });
}

let uniqueInTen = UNIQUE_IN_TEN.usual;
const stopping = new AbortController();

async function sendTraffic(): Promise<void> {
  const connection = await connectTo(proxy.urlFor("storefront"));
  const startMs = Date.now();
  for (let call = 0; call < MAX_CALLS && !stopping.signal.aborted; call++) {
    await sleep(Math.max(0, startMs + call * GAP_MS - Date.now()));
    await connection.query(`SELECT name FROM products WHERE id = 1${call % 10 < uniqueInTen ? ` /* ${call} */` : ""}`);
  }
  await connection.end();
}

let received = 0;

async function timeMail(what: string, unique: number): Promise<void> {
  const startMs = Date.now();
  uniqueInTen = unique;
  const next = async (): Promise<Mail | undefined> =>
    (await sleep(200, mailpit)).messages().then((all) => all[received]);
  const { subject } = await waitFor(what, next, { timeoutMs: 120_000 });
  received++;
  console.log(`${what}: mailed after ${((Date.now() - startMs) / 1000).toFixed(1)} s. ${subject}`);
}

let control = await startControl();
await api.fleet.createCluster({ name: "shop" });
await api.fleet.addNode({ cluster: "shop", name: "proxysql", engine: "proxysql", url: proxy.adminUrl });
await api.fleet.addNode({ cluster: "shop", name: "mysql", engine: "mysql", url: mysql.monitorUrl });
const traffic = sendTraffic();
const where = { text: { contains: "products" }, proxied: true, verdict: "safe" };
const { id } = await waitFor("the query", () => store.prisma.query.findFirst({ where }));

// A retune starts the baseline afresh, and each wait ends at another point of the poll interval.
for (const [ttl, servedMs] of [
  ["5s", 30_000],
  ["10s", 31_700],
  ["1m", 33_300],
] as const) {
  await api.caches.set({ id, ttl });
  await sleep(servedMs);
  await timeMail(`Fall, TTL ${ttl}`, UNIQUE_IN_TEN.broken);
  if (ttl === "1m") {
    const successor = await startControl();
    await sleep(3000);
    await control.end("SIGKILL");
    control = successor;
    await sleep(30_000);
    console.log(
      `Emails in the 30 s after a second replica took over: ${(await mailpit.messages()).length - received}.`,
    );
  }
  await timeMail("Recovery", UNIQUE_IN_TEN.usual);
}

stopping.abort();
await Promise.all([traffic, control.end("SIGTERM")]);
await Promise.all([store.close(), proxy.stop(), mysql.stop(), mailpit.stop()]);
