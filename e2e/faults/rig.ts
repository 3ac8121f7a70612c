import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connectApi } from "@cachedeck/cli/client/api";
import { ADMIN, ADMIN_SETTINGS, spawnCachedeck, startCachedeck } from "@cachedeck/cli/testing/product";
import { HOUR_MS } from "@cachedeck/core/time/units";
import { startEmbeddedPostgres } from "@cachedeck/db/embedded/server";
import { startMailpit } from "@cachedeck/lab/servers/mailpit";
import { startMysql } from "@cachedeck/lab/servers/mysql";
import { startProxysql } from "@cachedeck/lab/servers/proxysql";
import { startReadyset } from "@cachedeck/lab/servers/readyset";
import { startRelay } from "@cachedeck/lab/system/relay";
import { waitFor } from "@cachedeck/lab/system/wait";
import { startApplication } from "./application.ts";

/** Web, control and PostgreSQL as separate processes, over a small fleet with three cached queries under traffic. */
export async function startRig(stack: AsyncDisposableStack, pollInterval: string) {
  const kept = <T extends { stop(): Promise<unknown> }>(part: T) =>
    stack.adopt(part, () => part.stop() as Promise<void>);
  const folder = stack.adopt(await mkdtemp(join(tmpdir(), "cachedeck-faults-")), (path) =>
    rm(path, { recursive: true }),
  );
  const [mysql, mailpit, postgres] = await Promise.all([
    startMysql().then(kept),
    startMailpit().then(kept),
    startEmbeddedPostgres({ folder: join(folder, "postgres") }).then(kept),
  ]);
  await mysql.query(
    ...["steady", "shaky", "ready"].map(
      (table) => `CREATE TABLE ${table} (id INT PRIMARY KEY, v INT) SELECT 1 id, 42 v`,
    ),
  );
  const proxysql = () => startProxysql({ backends: [mysql], readWriteSplit: true }).then(kept);
  // `steady` is never restarted, so its own counts stay whole. `canary` is only there to go down and raise alerts.
  const [steady, shaky, canary, readyset] = await Promise.all([
    proxysql(),
    proxysql(),
    proxysql(),
    startReadyset({ backend: mysql }).then(kept),
  ]);
  const relays = await Promise.all(
    [steady.adminUrl, shaky.adminUrl, readyset.url].map((url) => startRelay(url).then(kept)),
  );

  const clockFile = join(folder, "clock");
  await writeFile(clockFile, "0");
  const env = {
    ...ADMIN_SETTINGS,
    DATABASE_URL: postgres.url,
    CACHEDECK_SECRET: "a secret that only this test uses, and no one else",
    CACHEDECK_POLL_INTERVAL: pollInterval,
    SMTP_URL: mailpit.smtpUrl,
  };
  const controlEnv = {
    ...env,
    TEST_CLOCK_FILE: clockFile,
    NODE_OPTIONS: `--import ${import.meta.resolve("./clock.ts")}`,
  };
  const startWeb = (port: string) =>
    startCachedeck(["--only", "web", "--data-dir", join(folder, "web"), "--port", port], { env });
  const startControl = () =>
    spawnCachedeck(["start", "--only", "control", "--data-dir", join(folder, "control")], { env: controlEnv });
  const services = { web: await startWeb("0"), control: startControl() };
  stack.defer(() => Promise.all([services.web.stop(), services.control.stop()]) as Promise<never>);
  const { url } = services.web;
  const api = connectApi(url, ADMIN.token);
  await services.control.waitFor(/is running/);

  const nodes = [
    ["main", "steady", "proxysql", relays[0].url],
    ["main", "shaky", "proxysql", relays[1].url],
    ["main", "readyset", "readyset", relays[2].url],
    ["spare", "canary", "proxysql", canary.adminUrl],
  ];
  for (const name of ["main", "spare"]) await api("POST", "/clusters", { name });
  for (const [cluster, name, engine, url] of nodes) {
    await api("POST", `/clusters/${cluster}/nodes`, { name, engine, url, tls: { mode: "off" } });
  }
  await api("POST", "/clusters/main/nodes", { name: "mysql", engine: "mysql", url: mysql.monitorUrl });
  await waitFor(
    "the first polls",
    async () => (await api("GET", "/clusters/main/node-totals", { from: "now-1m" })).nodes.length === 4,
  );

  const applications = [
    startApplication(steady.clientUrl, "steady", false),
    startApplication(shaky.clientUrl, "shaky", false),
    startApplication(readyset.url, "ready", true),
  ].map(kept);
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

  return {
    ...{
      api,
      url,
      mysql,
      mailpit,
      postgres,
      steady,
      shaky,
      canary,
      readyset,
      relays,
      applications,
      queryIds,
      services,
      rowOf,
    },
    async killWeb() {
      await services.web.stop("SIGKILL");
      services.web = await waitFor("web to start again", () => startWeb(new URL(url).port));
    },
    async killControl() {
      await services.control.stop("SIGKILL");
      services.control = startControl();
    },
    /** It is started again by itself, and recovers from its log. */
    async killPostgres() {
      const [pid] = (await readFile(join(folder, "postgres/data/postmaster.pid"), "utf8")).split("\n");
      process.kill(Number(pid), "SIGKILL");
    },
    stepClock: (offsetMs: number) => writeFile(clockFile, String(offsetMs)),
  };
}

export type Rig = Awaited<ReturnType<typeof startRig>>;
