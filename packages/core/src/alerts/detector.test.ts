import fc from "fast-check";
import { expect, test } from "vitest";
import { afterRestart, alarmOf, NEW_WATCH, nextWatch } from "./detector.ts";

const POLL_MS = 5000;
const HOUR_S = 3600;

/** A watched cache. `run` feeds it polls, each `[calls, hits]`, and `changes` lists when its alarm turned on or off. */
function watched(ttlMs = 5000) {
  const cache = { watch: NEW_WATCH, atMs: 0, alarm: null, changes: [] };
  function run(seconds, poll) {
    for (let index = 0; index < seconds / 5; index++) {
      const [calls, hits] = typeof poll === "function" ? poll(index) : poll;
      cache.atMs += POLL_MS;
      cache.watch = nextWatch(cache.watch, { atMs: cache.atMs, spanMs: POLL_MS, calls, hits }, ttlMs);
      const alarm = alarmOf(cache.watch, cache.atMs);
      if (Boolean(alarm) !== Boolean(cache.alarm)) cache.changes.push([alarm ? "on" : "off", cache.atMs / 1000]);
      cache.alarm = alarm;
    }
    return cache;
  }
  return Object.assign(cache, { run });
}

test("a fall from 90% to 10% fires at the fourth poll, with before, after and since", () => {
  const cache = watched().run(600, [250, 225]).run(20, [250, 25]);
  expect(cache.changes).toEqual([["on", 620]]);
  expect(cache.alarm).toEqual({ sinceMs: 600_000, before: expect.closeTo(0.9), after: 0.1, callsPerSecond: 50 });
});

test("the ratio after a fall leaves out the poll in which it happened", () => {
  expect(watched().run(600, [250, 225]).run(5, [250, 100]).run(15, [250, 25]).alarm.after).toBe(0.1);
});

test("a fall from 90% to 70% fires after two minutes", () => {
  expect(watched().run(600, [250, 225]).run(300, [250, 175]).changes).toEqual([["on", 720]]);
});

test.each([5000, 60_000, 3_600_000])("a cache half a minute old with a TTL of %i ms alerts, and recovers", (ttlMs) => {
  const cache = watched(ttlMs).run(5, [250, 200]).run(25, [250, 245]).run(60, [250, 0]).run(60, [250, 245]);
  expect(cache.changes).toEqual([
    ["on", 50],
    ["off", 115],
  ]);
});

test.each([
  ["three calls a minute, one a hit", (index) => [index % 4 === 0 ? 1 : 0, index % 12 === 0 ? 1 : 0]],
  ["a cache that has never hit", () => [250, 0]],
  ["a lull with no calls", (index) => (index % 200 < 100 ? [250, 225] : [0, 0])],
  ["a tenth of the traffic, with a tenth of the odds", (index) => (index < 200 ? [500, 450] : [50, 24])],
  ["45 seconds of cold keys on top of the usual calls", (index) => [index % 200 > 190 ? 750 : 250, 225]],
  ["a dip of ten seconds", (index) => [250, index % 200 > 197 ? 0 : 225]],
])("%s raises nothing", (_, poll) => {
  expect(watched().run(6 * HOUR_S, poll).changes).toEqual([]);
});

test("entries that all expire together raise nothing, but the same dip out of turn does", () => {
  const sawtooth = (index) => [250, index % 60 < 6 ? 20 : 250];
  const cache = watched(300_000).run(HOUR_S, sawtooth);
  expect(cache.changes).toEqual([]);
  expect(cache.run(150, sawtooth).run(30, [250, 20]).alarm).not.toBeNull();
});

test("the refill after a proxy restart raises nothing, where the same misses without one do", () => {
  const refill = (index) => [250, Math.min(225, index * 15)];
  const [restarted, untouched] = [watched(600_000).run(HOUR_S, [250, 225]), watched(600_000).run(HOUR_S, [250, 225])];
  restarted.watch = afterRestart(restarted.watch);
  expect(restarted.run(120, refill).changes).toEqual([]);
  expect(untouched.run(120, refill).changes).not.toEqual([]);
});

test("neither silence nor a trickle of misses is a recovery", () => {
  const cache = watched().run(600, [250, 225]).run(60, [250, 0]).run(HOUR_S, [0, 0]).run(HOUR_S, [1, 0]);
  expect(cache.changes).toEqual([["on", 620]]);
});

test("a cache that breaks every few minutes settles into one alert", () => {
  const cache = watched()
    .run(600, [250, 225])
    .run(2 * HOUR_S, (index) => [250, index % 36 < 12 ? 0 : 225]);
  expect(cache.changes.map(([change]) => change)).toEqual(["on", "off", "on"]);
});

test("a nightly dip is mailed twice, then only when it outlasts its habit", () => {
  const cache = watched();
  const night = (seconds) =>
    cache
      .run(24 * HOUR_S - 600, [250, 225])
      .run(seconds, [250, 100])
      .changes.filter(([change]) => change === "on").length;
  expect([night(600), night(600), night(600), night(600), night(1800)]).toEqual([1, 2, 2, 2, 3]);
});

test("the state survives being stored as JSON, whatever the readings", () => {
  const poll = fc.tuple(fc.nat(1000), fc.nat(100)).map(([calls, share]) => [calls, Math.floor((calls * share) / 100)]);
  fc.assert(
    fc.property(fc.constantFrom(0, 1, 5000, 60_000), fc.array(poll, { maxLength: 80, size: "max" }), (ttlMs, polls) => {
      const { watch } = watched(ttlMs).run(polls.length * 5, (index) => polls[index]);
      expect(JSON.parse(JSON.stringify(watch))).toEqual(watch);
    }),
    { seed: 6, numRuns: 200 },
  );
});
