import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { startTestServer, type TestServer } from "@cachedeck/api/http/testing";
import { deleteCluster } from "@cachedeck/db/fleet/removal";
import { writeSamples } from "@cachedeck/db/history/write";
import { settleRuns } from "@cachedeck/db/runs/observe";
import { inTransaction } from "@cachedeck/db/store";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCachedeck } from "../testing/product.ts";

const SYSBENCH = join(import.meta.dirname, "../../../../packages/core/src/runs/fixtures/sysbench-1.0.txt");
const command = [process.execPath, join(import.meta.dirname, "../main.ts")];

let server: TestServer;
let scratch: string;
let env: Record<string, string>;
let operator: Record<string, string>;

const listener = createServer(async (request, response) => {
  const route = `${request.method} ${request.url?.replace("/api", "")}`;
  const headers = { authorization: request.headers.authorization ?? "" };
  const answer = await server.call(route, headers, (await text(request)) || undefined);
  response.writeHead(answer.status, { "content-type": "application/json" }).end(await answer.text());
});

const runs = (...args: string[]) => runCachedeck(["runs", ...args], { env, command });
const compare = async (...names: string[]) =>
  (
    (await (await server.call("POST /v1/runs/compare", operator, { runs: names })).json()) as {
      runs: Record<string, unknown>[];
    }
  ).runs;

beforeAll(async () => {
  server = await startTestServer();
  scratch = await mkdtemp(join(tmpdir(), "cachedeck-runs-"));
  operator = (await server.join("operator@example.com", "operator")).token;
  await once(listener.listen(0, "127.0.0.1"), "listening");
  env = {
    CACHEDECK_URL: `http://127.0.0.1:${(listener.address() as AddressInfo).port}`,
    CACHEDECK_TOKEN: operator.authorization?.replace("Bearer ", "") ?? "",
    PATH: `${scratch}:${process.env.PATH}`,
    TMPDIR: scratch,
  };
});

afterAll(async () => {
  listener.close();
  await server.stop();
  await rm(scratch, { recursive: true });
});

test("three perf outputs with the Readyset article's figures give its table back", async () => {
  const outputs = {
    cold: "$ perf stat -- mysql -psecret\n Performance counter stats for 'mysql -psecret':\n\n 181,000,000 cycles\n 163,000,000 instructions\n 337,000 cache-misses\n 54 context-switches\n 80 block:block_rq_issue\n\n 10.440000000 seconds time elapsed\n",
    warm: "149.000.000 cycles:u 154.000.000 instructions:u 265.000 cache-misses:u 27 context-switches:u 5,400000000 seconds time elapsed",
    readyset:
      "113000000,,cycles,1,100.00,,\n94000000,,instructions,1,100.00,,\n195000,,cache-misses,1,100.00,,\n24,,cs,1,100.00,,\n120000000,ns,duration_time,1,100.00,,\n",
  };
  for (const [name, output] of Object.entries(outputs)) {
    await writeFile(join(scratch, name), `\ufeff${output}`, name === "warm" ? "utf16le" : "utf8");
    expect(await runs("import", "--name", name, join(scratch, name))).toMatchObject({ status: 0 });
  }
  const row = (
    name: string,
    elapsedS: number,
    cycles: number,
    instructions: number,
    ipc: number,
    cacheMisses: number,
    contextSwitches: number,
  ) => ({
    name,
    figures: {
      elapsedS,
      cycles,
      instructions,
      ipc: expect.closeTo(ipc, 2),
      cacheMisses,
      contextSwitches,
      qps: null,
      p95Ms: null,
    },
  });
  expect(JSON.parse((await runs("compare", "cold", "warm", "readyset", "--json")).stdout).runs).toMatchObject([
    row("cold", 10.44, 181e6, 163e6, 0.9, 337_000, 54),
    row("warm", 5.4, 149e6, 154e6, 1.03, 265_000, 27),
    row("readyset", 0.12, 113e6, 94e6, 0.83, 195_000, 24),
  ]);
  const { stdout } = await runs("compare", "cold", "warm", "readyset");
  expect(stdout).toMatch(/Elapsed +10\.44 s +5\.40 s +0\.52× +0\.12 s +÷87\n/);
  expect(stdout).toContain("perf measured the client program");
  expect((await runs("list", "--search", "WARM")).stdout).toMatch(/^ *ID +NAME.*\n *\d+ +warm .*5\.40 s.*\n$/);
});

test("record passes output and status through, uses no shell and keeps no password", async () => {
  const script = 'cat "$0"; echo "$2$CACHEDECK_TOKEN" >&2; exit 3';
  const load = ["sh", "-c", script, SYSBENCH, "--mysql-password=secret", "$HOME; *"];
  const { status, stdout, stderr } = await runs(
    "record",
    "--name",
    "load",
    "--label",
    "transport=socket",
    "--no-pid",
    "--",
    ...load,
  );
  expect({ status, stdout }).toEqual({ status: 3, stdout: await readFile(SYSBENCH, "utf8") });
  expect(stderr).toMatch(/^\$HOME; \*\n/);
  expect(await compare("load")).toMatchObject([
    { exitStatus: 3, labels: { transport: "socket" }, figures: { qps: 1576.72, p95Ms: 5.67, threads: 2, cpuS: null } },
  ]);
  const { run, event } = server.store.prisma;
  expect(JSON.stringify([await run.findMany(), await event.findMany()])).not.toContain("secret");
});

test.runIf(process.platform === "linux")(
  "record measures the server's process and reads Dynimize's status",
  async () => {
    await writeFile(join(scratch, "dyni"), "#!/bin/sh\necho 'Dynimizer is running'\n", { mode: 0o755 });
    const busy = spawn("sh", ["-c", "while :; do sleep 0.01; i=0; while [ $i -lt 9000 ]; do i=$((i+1)); done; done"]);
    try {
      await runs("record", "--name", "host", "--pid", String(busy.pid), "--", "sleep", "1");
    } finally {
      busy.kill();
    }
    const positive = expect.toSatisfy((value) => value > 0);
    expect(await compare("host")).toMatchObject([
      {
        figures: { cpuS: positive, contextSwitches: positive, elapsedS: positive },
        host: { dynimize: ["Dynimizer is running"] },
      },
    ]);
  },
);

test("no load is spent on a run that could not be saved", async () => {
  const refused = await runs("record", "--name", "lost", "--cluster", "nowhere", "--", "echo", "ran");
  expect(refused).toEqual({ status: 1, stdout: "", stderr: "There is no cluster named nowhere.\n" });
  expect(await runs("record", "--name", "lost", "--no-pid", "--", "no such program")).toMatchObject({ status: 127 });
  expect(await runs("compare", "lost")).toMatchObject({ status: 1, stderr: expect.stringContaining("no run lost") });
});

test("a run takes the cluster's figures as they come in, and outlives the cluster's history", async () => {
  const { store } = server;
  const { id: clusterId } = await store.prisma.cluster.create({ data: { name: "shop" } });
  const toMs = Math.floor(Date.now() / 5000) * 5000;
  const fromMs = toMs - 10_000;
  const period = { from: new Date(fromMs).toISOString(), to: new Date(toMs).toISOString() };
  await server.call("POST /v1/runs", operator, { name: "period", cluster: "shop", ...period });
  expect(await compare("period")).toMatchObject([{ observed: null, figures: { elapsedS: 10, qps: null } }]);

  const idle = {
    doubtful: 0,
    bypasses: 0,
    refreshes: 0,
    callTimeUs: 0,
    backendTimeUs: 0,
    rowsSent: 0,
    rowsExamined: 0,
    errors: 0,
  };
  const counts = { ...idle, calls: 1000, hits: 750, executions: 250, cpuExecutions: 250, cpuUs: 500_000 };
  const batch = {
    clusterId,
    fromMs,
    toMs,
    queries: [{ ...counts, queryId: 1, histogram: null }],
    placements: [],
    nodes: [{ nodeId: 1, counters: { pagesRead: 100 }, gauges: {} }],
  };
  await inTransaction(store.pool, (sql) => writeSamples(sql, batch));
  await settleRuns(store, clusterId, toMs + 60_000);
  await deleteCluster(store, clusterId);
  expect(await compare("period")).toMatchObject([
    { cluster: "shop", figures: { qps: 100, hitRatio: 0.75, cpuMsPerQuery: 0.5, pagesReadPerQuery: 0.1 } },
  ]);
});
