import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connectApi } from "@cachedeck/cli/client/api";
import { DIE_WITH_LAUNCHER } from "@cachedeck/cli/launcher/supervise";
import { ADMIN, ADMIN_SETTINGS, spawnCachedeck, startCachedeck } from "@cachedeck/cli/testing/product";
import { HOUR_MS } from "@cachedeck/core/time/units";
import { startEmbeddedPostgres } from "@cachedeck/db/embedded/server";
import { startMailpit } from "@cachedeck/lab/servers/mailpit";
import { startMysql } from "@cachedeck/lab/servers/mysql";
import { startProxysql } from "@cachedeck/lab/servers/proxysql";
import { startReadyset } from "@cachedeck/lab/servers/readyset";
import { runProgram } from "@cachedeck/lab/system/child";
import { keepIn } from "@cachedeck/lab/system/keep";
import { startRelay } from "@cachedeck/lab/system/relay";
import { waitFor } from "@cachedeck/lab/system/wait";
import { startApplication } from "./application.ts";

const CONTROL = [
  process.execPath,
  "--import",
  DIE_WITH_LAUNCHER,
  join(import.meta.dirname, "../../dist/apps/control/main.js"),
];

/** The process id of the service that a launcher runs. */
export async function serviceOf(launcher: { pid: number }) {
  return Number(await runProgram("pgrep", ["-P", String(launcher.pid)]));
}

/** It is started again by itself, and recovers from its log. */
export async function killPostgres(folder: string) {
  const [pid] = (await readFile(join(folder, "data/postmaster.pid"), "utf8")).split("\n");
  process.kill(Number(pid), "SIGKILL");
}

/** Web, control and PostgreSQL as separate processes, over a small fleet with three cached queries under traffic. */
export async function startRig(stack: AsyncDisposableStack, pollInterval: string) {
  const kept = keepIn(stack);
  const folder = stack.adopt(await mkdtemp(join(tmpdir(), "cachedeck-faults-")), (path) =>
    rm(path, { recursive: true }),
  );
  const [mysql, mailpit, postgres] = await Promise.all([
    startMysql().then(kept),
    startMailpit().then(kept),
    startEmbeddedPostgres({ folder: join(folder, "postgres") }).then(kept),
  ]);
  await mysql.query(
    ...["steady", "shaky", "ready", "theirs"].map(
      (table) => `CREATE TABLE ${table} (id INT PRIMARY KEY, v INT) SELECT 1 id, 42 v`,
    ),
  );
  const proxysql = () => startProxysql({ backends: [mysql], readWriteSplit: true }).then(kept);
  // `steady` is never restarted, so its own counts stay whole.
  const [steady, shaky, readyset] = await Promise.all([
    proxysql(),
    proxysql(),
    startReadyset({ backend: mysql }).then(kept),
  ]);
  for (const proxy of [steady, shaky]) {
    await proxy.admin(
      `INSERT INTO mysql_query_rules (rule_id, active, match_digest, cache_ttl, comment)
       VALUES (50, 1, 'FROM theirs', 60000, 'it''s "theirs" \\ <b>'), (60, 0, 'retired', NULL, '')`,
      "LOAD MYSQL QUERY RULES TO RUNTIME",
      "SAVE MYSQL QUERY RULES TO DISK",
    );
  }
  await readyset.query("CREATE SHALLOW CACHE POLICY TTL 60 SECONDS theirs FROM SELECT v FROM theirs WHERE id = ?");
  const [storeRelay, ...relays] = await Promise.all(
    [postgres.url, steady.adminUrl, shaky.adminUrl, readyset.url].map((url) => startRelay(url).then(kept)),
  );

  const clockFile = join(folder, "clock");
  await writeFile(clockFile, "0");
  const env = {
    ...ADMIN_SETTINGS,
    DATABASE_URL: storeRelay.url,
    CACHEDECK_SECRET: "a secret that only this test uses, and no one else",
    CACHEDECK_POLL_INTERVAL: pollInterval,
    SMTP_URL: mailpit.smtpUrl,
    TEST_CLOCK_FILE: clockFile,
    NODE_OPTIONS: `--trace-deprecation --import ${import.meta.resolve("./clock.ts")}`,
  };
  const startWeb = (port: string) =>
    startCachedeck(["--only", "web", "--data-dir", join(folder, "web"), "--port", port], { env });
  // With no launcher, which would take most of the time of each of its many restarts.
  const startControl = () => spawnCachedeck([], { command: CONTROL, env });
  const services = { web: await startWeb("0"), control: startControl() };
  stack.defer(() => Promise.all([services.web.stop(), services.control.stop()]) as Promise<never>);
  const { url } = services.web;
  const api = connectApi(url, ADMIN.token);

  await waitFor("the control service", async () => (await fetch(`${url}/api/health`)).ok, { retryMs: 100 });
  await api("POST", "/clusters", { name: "main" });
  for (const [index, name] of ["steady", "shaky", "readyset"].entries()) {
    const engine = name === "readyset" ? name : "proxysql";
    await api("POST", "/clusters/main/nodes", { name, engine, url: relays[index].url, tls: { mode: "off" } });
  }
  await api("POST", "/clusters/main/nodes", { name: "mysql", engine: "mysql", url: mysql.monitorUrl });
  await waitFor(
    "the first polls",
    async () => (await api("GET", "/clusters/main/node-totals", { from: "now-1m" })).nodes.length === 4,
  );

  const applications = await Promise.all(
    [
      startApplication(steady.clientUrl, "steady", false),
      startApplication(shaky.clientUrl, "shaky", false),
      startApplication(readyset.url, "ready", true),
    ].map(kept),
  );
  const rowOf = async (table: string) =>
    (
      await api("GET", "/clusters/main/queries", {
        search: `FROM ${table} WHERE`,
        from: "now-3h",
        to: new Date(Date.now() + HOUR_MS).toISOString(),
      })
    ).items.find(({ proxied }) => proxied);
  const queryIds: number[] = await Promise.all(
    applications.map(({ table }) =>
      waitFor(`${table} to be judged safe`, () => rowOf(table).then((row) => row?.verdict === "safe" && row.id)),
    ),
  );

  let earlierOutput = "";
  return {
    ...{
      api,
      url,
      mysql,
      mailpit,
      postgres,
      steady,
      shaky,
      storeRelay,
      readyset,
      relays,
      applications,
      queryIds,
      services,
      rowOf,
    },
    /** Everything that the services and web's launcher have printed. */
    output: () => earlierOutput + services.web.output() + services.control.output(),
    secrets: [
      ...[postgres.url, steady.adminUrl, readyset.url, mysql.monitorUrl].map((each) => new URL(each).password),
      ...[env.CACHEDECK_SECRET, ADMIN.password, ADMIN.token],
    ],
    async killWeb() {
      process.kill(await serviceOf(services.web), "SIGKILL");
      await services.web.stop("SIGKILL");
      earlierOutput += services.web.output();
      services.web = await waitFor("web to start again", () => startWeb(new URL(url).port));
    },
    async killControl() {
      await services.control.stop("SIGKILL");
      earlierOutput += services.control.output();
      services.control = startControl();
    },
    killPostgres: () => killPostgres(join(folder, "postgres")),
    stepClock: (offsetMs: number) => writeFile(clockFile, String(offsetMs)),
  };
}

export type Rig = Awaited<ReturnType<typeof startRig>>;
