import { writeFile } from "node:fs/promises";
import { runSql } from "@cachedeck/lab/servers/client";
import { Random } from "@cachedeck/lab/shop/random";
import { waitFor } from "@cachedeck/lab/system/wait";
import { expect, test } from "@playwright/test";
import { startCanary } from "./canary.ts";
import { startChecks } from "./checks.ts";
import { createFaults, type Scene } from "./kinds.ts";
import { startRig } from "./rig.ts";
import { startWishes } from "./wishes.ts";

const { kinds, walkedThroughEveryChange } = createFaults();
const COUNT = Number(process.env.FAULTS ?? kinds.length);
const FULL_COUNT = 200;
const LAUNCHER_LINE = /^(Connecting to|Starting the|Cachedeck is running|The web service exited \(SIGKILL)/;
const CANARY_DELAYS_MS = [0, 11_000, 22_000];

/** Each kind once, and then all of them in proportion to their weights, shuffled. */
function deal(random: Random) {
  const pack = kinds.flatMap((kind) => Array(kind.weight).fill(kind));
  const shuffled = () =>
    pack
      .map((kind) => ({ kind, place: random.fraction() }))
      .sort((a, b) => a.place - b.place)
      .map(({ kind }) => kind);
  return [...kinds, ...Array.from({ length: COUNT }, shuffled).flat()].slice(0, COUNT);
}

function expectCleanLogs({ rig: { output, secrets } }: Scene) {
  const lines = output().split("\n").filter(Boolean);
  const records = lines.filter((line) => !LAUNCHER_LINE.test(line)).map((line) => JSON.parse(line));
  expect(records.filter(({ level, time, name, msg }) => !(level && time && name && msg))).toEqual([]);
  expect(records.filter(({ msg }) => /DeprecationWarning|MaxListeners/.test(msg))).toEqual([]);
  expect(lines.filter((line) => secrets.some((secret) => line.includes(secret)))).toEqual([]);
}

/** Does by hand what each check is there to catch. It leaves the fleet in ruins. */
async function showThatEachCheckCanFail({ rig: { steady, mailpit, applications }, wishes, checks }: Scene) {
  await runSql(steady.clientUrl, "SELECT v FROM steady WHERE id = 1");
  await expect(checks.countedOnce(["steady"], 500)).rejects.toThrow("each call is counted once");

  await mailpit.clear();
  await expect(checks.noAlertLost()).rejects.toThrow("no alert is lost");

  wishes.ttlsMs[0] += 1;
  await expect(checks.converged(500)).rejects.toThrow("the fleet converges");

  await steady.admin(
    "UPDATE mysql_query_rules SET error_msg = 'refused' WHERE rule_id = 200",
    "LOAD MYSQL QUERY RULES TO RUNTIME",
  );
  await expect(checks.othersUntouched()).rejects.toThrow("other people's rules are the same");
  await steady.kill();
  await waitFor("an error", () => applications[0].tally.errors.length > 0);
  await expect(checks.noApplicationError()).rejects.toThrow("the applications saw no error");
}

test(`after each of ${COUNT} faults the fleet converges, and nothing is lost, doubled or broken`, async () => {
  test.setTimeout(300_000 + COUNT * 60_000);
  await using stack = new AsyncDisposableStack();
  const rig = await startRig(stack, "1s");
  const { steady, readyset, applications } = rig;
  const canaries = await Promise.all(
    CANARY_DELAYS_MS.map(async (delayMs, index) =>
      stack.adopt(await startCanary(rig, `canary${index}`, delayMs), (canary) => canary.stop()),
    ),
  );
  stack.defer(() => writeFile(test.info().outputPath("services.log"), rig.output()));
  const wishes = startWishes(rig);
  const checks = await startChecks(rig, wishes, canaries);
  const scene = { rig, wishes, checks, random: new Random(Number(process.env.FAULT_SEED ?? 1)) };
  await checks.countedOnce([]);

  for (const [index, { name, run }] of deal(scene.random).entries()) {
    await test.step(`${index + 1}: ${name}`, async () => {
      const startedAtMs = performance.now();
      const { detail = "", mayLose = [] } = (await run(scene)) ?? {};
      await checks.converged();
      await checks.othersUntouched();
      await checks.countedOnce(mayLose);
      await checks.noAlertLost();
      await checks.noApplicationError();
      const seconds = ((performance.now() - startedAtMs) / 1000).toFixed(1);
      if (process.env.FAULTS) console.log(`${index + 1}: ${name} ${detail} [${seconds} s]`);
    });
  }
  if (COUNT >= FULL_COUNT) expect(walkedThroughEveryChange()).toBe(true);

  {
    using _pause = await applications[0].pause();
    const [own] = await steady.admin(
      "SELECT SUM(count_star) AS calls, SUM(count_star * (hostgroup = -1)) AS hits FROM stats_mysql_query_digest WHERE digest_text LIKE '%FROM steady%'",
    );
    await expect.poll(() => rig.rowOf("steady")).toMatchObject({ calls: Number(own.calls), hits: Number(own.hits) });
  }
  const outages = canaries.map(({ turns }) => Math.ceil(turns.taken / 2));
  await waitFor("the last outages to be mailed", () =>
    canaries.every(({ turns }, at) => turns.mailed >= 2 * outages[at] - 1),
  );
  const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number);
  console.log(
    `${COUNT} faults on ${steady.real ? "ProxySQL" : "a stand-in"} and ${readyset.real ? "Readyset" : "a stand-in"}, ` +
      `under ${sum(applications.map(({ tally }) => tally.sent))} calls, with ${sum(outages)} outages mailed. ` +
      `Readyset refused ${applications[2].tally.betweenCaches} calls while it replaced a cache.`,
  );
  expectCleanLogs(scene);
  await showThatEachCheckCanFail(scene);
});
