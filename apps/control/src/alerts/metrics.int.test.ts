import { spawnSync } from "node:child_process";
import { metricsResponse } from "@cachedeck/api/metrics/response";
import type { Store } from "@cachedeck/db/store";
import { openTestStore } from "@cachedeck/db/testing";
import { programPath } from "@cachedeck/lab/servers/programs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openScene } from "./testing.ts";

const viewer = { name: "viewer@example.com", via: "rest", role: "viewer" };
let store: Store;

beforeAll(async () => {
  store = await openTestStore();
});
afterAll(() => store.close());

test("a scrape without a token is refused", async () => {
  expect((await metricsResponse({ store, actor: null })).status).toBe(401);
});

test("a scrape has each cache's figures and the console's health, leaves unknowns out, and passes promtool", async () => {
  const scene = await openScene(store, { smtpUrl: "" }, { caches: 2, sql: 'SELECT `a"b\\c`\n FROM t' });
  scene.recording = true;
  await scene.run(60, (poll, cache) => (cache === 1 ? null : [250, poll < 6 ? 225 : 25]));
  const text = await (await metricsResponse({ store, actor: viewer }, scene.nowMs)).text();
  const [busy, idle] = scene.queryIds.map((id) => `{cluster="shop-1",query_id="${id}"}`);
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      `cachedeck_cache_hit_ratio${busy} 0.5`,
      `cachedeck_cache_calls_per_second${busy} 50`,
      `cachedeck_cache_cpu_per_call_seconds${busy} 0.001`,
      `cachedeck_cache_cpu_saved_cores${busy} 0.05`,
      `cachedeck_cache_calls_per_second${idle} 0`,
      'cachedeck_node_up{cluster="shop-1",node="proxy-1",engine="proxysql"} 1',
      'cachedeck_alerts_firing{cluster="shop-1",kind="hit-ratio"} 1',
      "cachedeck_outbox_waiting_messages 1",
      "cachedeck_control_replicas 0",
    ]),
  );
  expect(text).not.toContain(`cachedeck_cache_hit_ratio${idle}`);
  const check = spawnSync(await programPath("promtool"), ["check", "metrics"], { input: text, encoding: "utf8" });
  expect([check.status, check.stderr.trim()]).toEqual([0, ""]);
});
