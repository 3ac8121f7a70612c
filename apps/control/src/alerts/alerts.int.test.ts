import type { Store } from "@cachedeck/db/store";
import { openTestStore } from "@cachedeck/db/testing";
import { type Mailpit, startMailpit } from "@cachedeck/lab/servers/mailpit";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { openScene } from "./testing.ts";

const GOOD = [250, 225];
const BAD = [250, 25];
const DROPPED = "Hit ratio dropped from 90% to 10%";
const RECOVERED = "Recovered: Hit ratio is back to normal";
const PROBLEM = { code: "some-code", message: "Something is wrong.", fix: "Mend it." };
let store: Store;
let mailpit: Mailpit;

beforeAll(async () => {
  [store, mailpit] = await Promise.all([openTestStore(), startMailpit()]);
  const people = ["admin", "viewer"].map((role) => ({ id: role, name: role, email: `${role}@example.com`, role }));
  await store.prisma.user.createMany({ data: people });
});
afterEach(() => Promise.all([mailpit.clear(), store.prisma.outboxMessage.deleteMany()]));
afterAll(() => Promise.all([store.close(), mailpit.stop()]));

async function serving(options) {
  const scene = await openScene(store, mailpit, options);
  await scene.run(30, GOOD);
  return scene;
}

/** The subjects so far, without the cluster before them and the SQL after. */
async function told(scene) {
  return (await scene.mail()).map(({ subject }) => subject.replace(/^\[.*?\] |: SELECT.*/g, ""));
}
const alertsOf = async ({ api, name }) => (await api.alerts.list({ cluster: name, state: "all" })).items;
const setCaches = ({ clusterId }, data) => store.prisma.cache.updateMany({ where: { clusterId }, data });
const setNodeState = (scene, state) =>
  setCaches(scene, { nodeStates: [{ nodeId: scene.nodeId, name: "proxy-1", state, problem: PROBLEM }] });
const setProfile = ({ nodeId }, profile) => store.prisma.node.update({ where: { id: nodeId }, data: { profile } });

describe("a drop in hit ratio", () => {
  test("is mailed to the admins with its figures, cause, load, chart and links, and so is its recovery", async () => {
    const scene = await serving();
    await setCaches(scene, { diagnosis: [{ code: "unique-comment", message: "Each call has its own comment." }] });
    const fellAt = new Date(scene.nowMs).toISOString();
    await scene.run(20, BAD);
    const [{ to, subject, text, html }] = await scene.mail();
    const [alert] = await alertsOf(scene);
    expect(to).toEqual(["admin@example.com"]);
    expect(subject).toBe(`[Cachedeck ${scene.name}] ${DROPPED}: SELECT name FROM products WHERE id = ?`);
    for (const part of [
      `${fellAt.slice(11, 19)} UTC`,
      "Each call has its own comment.",
      "About 40 more queries a second reach the backend, costing 8% of a CPU core.",
      `https://deck.example.com/queries/${scene.queryIds[0]}?from=`,
      `https://deck.example.com/alerts?silence=${alert.id}`,
    ]) {
      expect(text).toContain(part);
      expect(html).toContain(part);
    }
    expect(text).toContain("▇▇▇▇▇▇▂▂▂▂");
    expect(html.match(/title="\d+%"/g)).toHaveLength(10);

    await scene.run(30, GOOD);
    expect(await told(scene)).toEqual([DROPPED, RECOVERED]);
    expect(await alertsOf(scene)).toMatchObject([{ ending: "recovered", since: fellAt }]);
  });

  test("keeps SQL as text in the subject and the body", async () => {
    const scene = await serving({ sql: "SELECT `<img src=x>`\r\nBcc: other@example.com\r\n FROM t WHERE a<b" });
    await scene.run(20, BAD);
    const [{ to, subject, html }] = await scene.mail();
    expect(to).toEqual(["admin@example.com"]);
    expect(subject).toContain("SELECT `<img src=x>` Bcc: other@example.com FROM t");
    expect(html).toContain("&lt;img src=x&gt;");
    expect(html).not.toContain("<img");
  });

  test("3 calls a minute with 1 hit sends nothing", async () => {
    const scene = await openScene(store, mailpit);
    await scene.run(600, (poll) => [poll % 4 === 0 ? 1 : 0, poll % 12 === 0 ? 1 : 0]);
    expect(await alertsOf(scene)).toEqual([]);
    expect(await told(scene)).toEqual([]);
  });

  test("a ratio hovering at the threshold sends one email", async () => {
    const scene = await serving();
    await scene.run(120, GOOD);
    await scene.run(600, (poll) => [250, poll % 16 < 8 ? 184 : 200]);
    expect(await told(scene)).toEqual([expect.stringContaining("Hit ratio dropped from 90% to 7")]);
  });

  test("a restart mid-alert sends no repeat and no false recovery", async () => {
    const scene = await serving();
    await scene.run(20, BAD);
    scene.restart();
    await scene.run(90, BAD);
    expect(await told(scene)).toEqual([DROPPED]);
    scene.restart();
    await scene.run(30, GOOD);
    expect(await told(scene)).toEqual([DROPPED, RECOVERED]);
  });

  test("the baseline survives a restart, so a fall that begins with it is caught", async () => {
    const scene = await serving();
    scene.restart();
    await scene.run(20, BAD);
    expect(await told(scene)).toEqual([DROPPED]);
  });

  test("two replicas that both hold the cluster send one email", async () => {
    const scene = await serving();
    const [first] = scene.replicas;
    scene.restart();
    scene.replicas.push(first);
    await scene.run(60, BAD);
    await scene.run(60, GOOD);
    expect(await told(scene)).toEqual([DROPPED, RECOVERED]);
  });

  test("an alert whose message cannot be queued is not stored either, and fires again", async () => {
    const scene = await serving();
    await store.pool.query('ALTER TABLE "OutboxMessage" ADD CONSTRAINT "refuse" CHECK (false) NOT VALID');
    await expect(scene.run(20, BAD)).rejects.toThrow(/refuse/);
    await store.pool.query('ALTER TABLE "OutboxMessage" DROP CONSTRAINT "refuse"');
    expect(await alertsOf(scene)).toEqual([]);
    await scene.run(20, BAD);
    expect(await told(scene)).toEqual([DROPPED]);
  });

  test("missing data is never a recovery", async () => {
    const scene = await serving();
    await scene.run(20, BAD);
    await scene.run(120, null);
    await scene.run(120, [0, 0]);
    expect(await told(scene)).toEqual([DROPPED]);
    expect(await alertsOf(scene)).toMatchObject([{ endedAt: null }]);
  });

  test.each([
    ["removing", { wanted: "removed", state: "removed" }],
    ["pausing", { wanted: "paused", state: "paused" }],
    ["flushing", {}],
    ["retuning", { ttlMs: 100 }],
  ])("%s a cache on purpose sends nothing, and ends its alert without a recovery", async (_, change) => {
    const scene = await serving({ caches: 2 });
    await scene.run(20, (_, cache) => (cache === 0 ? BAD : GOOD));
    await setCaches(scene, { ...change, changedAt: new Date(scene.nowMs + 1000) });
    await scene.run(90, BAD);
    expect(await told(scene)).toEqual([DROPPED]);
    expect(await alertsOf(scene)).toMatchObject([{ ending: "changed" }]);
  });

  test("once accepted as normal it ends quietly, and the new ratio is the baseline", async () => {
    const scene = await serving();
    await scene.run(20, [250, 100]);
    await scene.api.alerts.accept({ id: (await alertsOf(scene))[0].id });
    await scene.run(60, [250, 100]);
    await scene.run(20, [250, 0]);
    expect(await told(scene)).toEqual(["Hit ratio dropped from 90% to 40%", "Hit ratio dropped from 40% to 0%"]);
  });
});

describe("one outage", () => {
  test("a proxy with 50 caches going down sends one email, and one when it is back", async () => {
    const scene = await serving({ caches: 50 });
    await scene.setHealth("down");
    await scene.run(120, null);
    expect(await scene.mail()).toMatchObject([{ text: expect.stringContaining("which holds 50 caches") }]);
    await scene.setHealth("up");
    await scene.run(60, GOOD);
    expect(await told(scene)).toEqual(["proxy-1 is down", "Recovered: proxy-1 is up again"]);
  });

  test("50 caches that fall over several polls send one email, and one when they recover", async () => {
    const scene = await serving({ caches: 50 });
    await scene.run(60, (poll, cache) => (poll >= cache % 5 ? BAD : GOOD));
    expect((await scene.api.alerts.list({ cluster: scene.name })).total).toBe(50);
    await scene.run(90, (poll, cache) => (poll >= cache % 3 ? GOOD : BAD));
    expect(await told(scene)).toEqual([`${DROPPED}, and 9 more`, `${RECOVERED}, and 9 more`]);
  });

  test("an alert that outlasts the one that spoke for it is mailed itself", async () => {
    const scene = await serving({ caches: 2 });
    await scene.run(40, (poll, cache) => (poll >= cache * 2 ? BAD : GOOD));
    await scene.run(180, (_, cache) => (cache === 0 ? GOOD : BAD));
    expect(await told(scene)).toEqual([DROPPED, RECOVERED, DROPPED]);
  });

  test("a node that is away for one poll sends nothing", async () => {
    const scene = await serving();
    await scene.setHealth("down");
    await scene.run(5, null);
    await scene.setHealth("up");
    await scene.run(30, GOOD);
    expect(await alertsOf(scene)).toEqual([]);
  });
});

describe("built-in alerts", () => {
  test("a withdrawn cache is mailed at once, with the reason", async () => {
    const scene = await serving();
    const event = {
      kind: "cache.withdrawn",
      summary: "Cache withdrawn: seen in a transaction",
      actor: "Cachedeck",
      via: "control",
    };
    await store.prisma.event.create({ data: { ...event, queryId: scene.queryIds[0] } });
    await setCaches(scene, { wanted: "withdrawn", nodeStates: [] });
    await scene.run(5, BAD);
    expect(await scene.mail()).toMatchObject([{ text: expect.stringContaining("seen in a transaction") }]);
  });

  test("a blocked withdrawal is mailed at once with a link to the node, and a blocked change is not", async () => {
    const scene = await serving();
    await setNodeState(scene, "blocked");
    await scene.run(30, GOOD);
    expect(await told(scene)).toEqual([]);
    await setProfile(scene, { hazard: PROBLEM });
    await scene.run(5, GOOD);
    expect(await told(scene)).toEqual(["An unsafe cache is still serving on proxy-1"]);
    expect((await scene.mail())[0].html).toContain(`href="https://deck.example.com/fleet/${scene.nodeId}"`);
  });

  test.each([
    ["withdrawn", "Caches withdrawn from proxy-1 as unsafe", "Recovered: proxy-1 is safe for caches again"],
    ["drift", "A cache has drifted on proxy-1", "Recovered: The cache is as wanted again on proxy-1"],
    ["failed", "A cache cannot be applied on proxy-1", "Recovered: The cache is as wanted again on proxy-1"],
  ])("a cache in the state %s on a node is mailed, and so is the repair", async (state, ...subjects) => {
    const scene = await serving();
    await setNodeState(scene, state);
    await scene.run(15, GOOD);
    await setNodeState(scene, "serving");
    await scene.run(25, GOOD);
    expect(await told(scene)).toEqual(subjects);
  });

  test("stopped replication matters only under a deep cache", async () => {
    const scene = await serving();
    await setProfile(scene, { replication: { state: "stopped", detail: "The binary log is gone." } });
    await scene.run(15, GOOD);
    expect(await told(scene)).toEqual([]);
    await setCaches(scene, { kind: "deep" });
    await scene.run(15, GOOD);
    expect(await told(scene)).toEqual(["Replication stopped on proxy-1"]);
  });
});

describe("people", () => {
  test("a silence mutes one cache while its alert stays visible, and the alert is mailed when it ends", async () => {
    const scene = await serving();
    const { id } = await scene.api.alerts.silences.create({ queryId: scene.queryIds[0], for: "1h", reason: "Deploy" });
    await store.prisma.silence.update({ where: { id }, data: { startsAt: new Date(scene.nowMs) } });
    await scene.run(30, BAD);
    expect(await told(scene)).toEqual([]);
    expect(await alertsOf(scene)).toMatchObject([{ silenced: true, endedAt: null }]);
    await scene.api.alerts.silences.end({ id });
    scene.nowMs = Date.now();
    await scene.run(5, BAD);
    expect(await told(scene)).toEqual([DROPPED]);
  });

  test("an acknowledgement is shown and logged, and the recovery is still mailed", async () => {
    const scene = await serving();
    await scene.run(20, BAD);
    const [{ id }] = await alertsOf(scene);
    await scene.api.alerts.acknowledge({ id });
    expect(await scene.api.alerts.get({ id })).toMatchObject({ acknowledgedBy: "admin@example.com" });
    expect((await scene.api.activity.list({ subject: "alert" })).items[0].kind).toBe("alert.acknowledged");
    await scene.run(30, GOOD);
    expect(await told(scene)).toEqual([DROPPED, RECOVERED]);
    await expect(scene.api.alerts.acknowledge({ id })).rejects.toThrow("has ended");
  });

  test("a rule mails its own recipients once for a ratio hovering at its floor, as its preview says", async () => {
    const scene = await openScene(store, mailpit);
    const rule = { cluster: scene.name, metric: "hit-ratio-floor", threshold: 0.8, for: "1m" };
    await scene.api.alerts.rules.set({ ...rule, name: "Floor", recipients: ["oncall@example.com"] });
    scene.recording = true;
    await scene.run(480, (poll) => [250, poll % 24 < 12 ? 195 : 205]);
    expect(await scene.mail()).toMatchObject([
      { to: ["oncall@example.com"], text: expect.stringContaining("under 80% for 1m") },
    ]);
    const [{ since }] = await alertsOf(scene);
    expect(await scene.api.alerts.rules.preview(rule)).toMatchObject({ total: 1, caches: 1, items: [{ since }] });
    expect((await scene.api.alerts.rules.preview({ ...rule, threshold: 0.7 })).total).toBe(0);
    const costly = { ...rule, metric: "cpu-per-query", threshold: 0.3 };
    expect((await scene.api.alerts.rules.preview(costly)).items).toMatchObject([{ value: expect.closeTo(0.36) }]);

    await scene.api.alerts.rules.remove({ name: "Floor" });
    await scene.run(5, GOOD);
    expect(await alertsOf(scene)).toMatchObject([{ ending: "changed" }]);
  });

  test.each([
    [{ threshold: 80 }, "Write 0.8 for 80%"],
    [{ for: "5" }, "needs a unit"],
    [{ for: "10s" }, "1m to 24h"],
    [{ recipients: ["nobody"] }, "recipients.0"],
    [{ cluster: "nowhere" }, "no cluster named nowhere"],
  ])("a rule with %j is refused", async (fault, message) => {
    const { api } = await openScene(store, mailpit);
    await expect(
      api.alerts.rules.set({ name: "Bad", metric: "hit-ratio-floor", threshold: 0.8, ...fault }),
    ).rejects.toThrow(message);
    expect((await api.alerts.rules.list()).items).toEqual([]);
  });
});

test("with SMTP down for 10 minutes the failure is shown, and the mail arrives later, once and in order", async () => {
  const scene = await serving();
  await scene.api.alerts.mail.set({ url: mailpit.smtpUrl, from: "deck@example.com" });
  await mailpit.halt();
  await scene.run(20, BAD);
  await scene.run(30, GOOD);
  for (let minute = 0; minute < 10; minute++) {
    scene.nowMs += 60_000;
    await scene.deliver();
  }
  expect(await scene.api.alerts.outbox.status()).toEqual({
    hasChannel: true,
    undelivered: 2,
    error: expect.stringContaining("ECONNREFUSED"),
  });
  await mailpit.restart();
  for (let minute = 0; minute < 3; minute++) {
    scene.nowMs += 60_000;
    expect(await told(scene)).toEqual([DROPPED, RECOVERED]);
  }
  expect((await scene.api.alerts.outbox.list({})).items).toMatchObject([
    { state: "sent" },
    { state: "sent", attempts: 11, error: null },
  ]);
});
