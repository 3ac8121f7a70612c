import { setTimeout as sleep } from "node:timers/promises";
import type { Random } from "@cachedeck/lab/shop/random";
import { waitFor } from "@cachedeck/lab/system/wait";
import type { Checks } from "./checks.ts";
import type { Rig } from "./rig.ts";
import { CHANGES, type Change, type Wishes } from "./wishes.ts";

export interface Scene {
  rig: Rig;
  wishes: Wishes;
  checks: Checks;
  random: Random;
}

/** What a fault did, and the tables whose calls it may have kept from being counted. */
interface Outcome {
  detail?: string;
  mayLose?: string[];
}

type Fault = (scene: Scene) => Promise<Outcome | undefined>;

/** Changes every cache at once, for a fault to collide with. */
async function churn({ wishes, random }: Scene) {
  const kinds = wishes.ttlsMs.map((ttlMs) =>
    ttlMs > 0 ? random.pick<Change>(["retune", "retune", "remove"]) : "create",
  );
  await Promise.all(kinds.map((kind, index) => wishes.change(index, kind)));
}

function afterChurn(fault: (rig: Rig) => Promise<unknown>): Fault {
  return async (scene) => {
    await churn(scene);
    await sleep(scene.random.pick([0, 10, 50, 300]));
    await fault(scene.rig);
  };
}

/** The applications that read `tables` may see errors until each has been answered again. The others may not. */
function restart(server: "shaky" | "readyset" | "mysql", tables: string[]): Fault {
  return async (scene) => {
    const affected = scene.rig.applications.filter(({ table }) => tables.includes(table));
    for (const application of affected) application.excuse(true);
    await Promise.all([churn(scene), scene.rig[server].restart()]);
    await Promise.all(
      affected.map(({ tally }) => {
        // More calls than a cached answer lasts, so that the way to the database has been used again too.
        const enough = tally.answered + 25;
        return waitFor("the applications to recover", () => tally.answered > enough);
      }),
    );
    for (const application of affected) application.excuse(false);
    return { mayLose: tables };
  };
}

function hang(relaysOf: (rig: Rig) => Rig["relays"], spellsMs: number[]): Fault {
  let turn = 0;
  return async (scene) => {
    const [relay, spellMs] = [scene.random.pick(relaysOf(scene.rig)), spellsMs[turn++ % spellsMs.length]];
    relay.hang(true);
    await Promise.all([churn(scene), sleep(spellMs).then(() => relay.hang(false))]);
    return { detail: `for ${spellMs} ms` };
  };
}

/**
 * Each interruption takes a change one statement further than the last of its kind, from its first write through to
 * the one that saves it. Readyset's changes are shorter, so they are covered on the way.
 */
function walkThroughChanges(interrupt: (rig: Rig) => Promise<unknown>) {
  const walks = CHANGES.map((kind) => ({ kind, nth: 0, complete: false }));
  let turn = 0;
  const fault: Fault = async ({ rig, wishes, checks }) => {
    const unfinished = walks.filter(({ complete }) => !complete);
    const open = unfinished.length > 0 ? unfinished : walks;
    const walk = open[turn++ % open.length];
    const onBothEngines = (kind: Change) => Promise.all([0, 2].map((index) => wishes.change(index, kind)));
    const exists = walk.kind !== "create";
    if ([0, 2].some((index) => wishes.ttlsMs[index] > 0 !== exists)) {
      await onBothEngines(exists ? "create" : "remove");
      await checks.converged();
    }
    walk.nth += 1;
    const holds = Promise.all(rig.relays.map((relay) => relay.holdAtStatement(walk.nth)));
    await onBothEngines(walk.kind);
    const [statement] = await holds;
    await interrupt(rig);
    const detail = `${walk.kind}, after statement ${walk.nth} (${statement.slice(0, 32)})`;
    if (statement.startsWith("SAVE")) Object.assign(walk, { nth: 0, complete: true });
    return { detail };
  };
  return { fault, isComplete: () => walks.every(({ complete }) => complete) };
}

/** Weights are shares of a long run. Those of interruptions leave room to walk through every change. */
export function createFaults() {
  const cut = walkThroughChanges(async ({ relays }) => {
    for (const relay of relays) relay.cut();
  });
  const crash = walkThroughChanges((rig) => rig.killControl());
  const kinds: { name: string; weight: number; run: Fault }[] = [
    { name: "cut a change short", weight: 3, run: cut.fault },
    { name: "kill control during a change", weight: 3, run: crash.fault },
    { name: "kill control", weight: 1, run: afterChurn((rig) => rig.killControl()) },
    {
      name: "kill web",
      weight: 1,
      run: async (scene) => void (await Promise.all([churn(scene), scene.rig.killWeb()])),
    },
    { name: "kill PostgreSQL", weight: 2, run: afterChurn((rig) => rig.killPostgres()) },
    { name: "restart ProxySQL", weight: 2, run: restart("shaky", ["shaky"]) },
    { name: "restart Readyset", weight: 1, run: restart("readyset", ["ready"]) },
    { name: "restart MySQL", weight: 1, run: restart("mysql", ["steady", "shaky", "ready"]) },
    {
      name: "cut the nodes' connections",
      weight: 1,
      run: afterChurn(async ({ relays, mysql }) => {
        for (const relay of relays) relay.cut();
        const sessions = await mysql.query("SELECT id FROM information_schema.processlist WHERE user = 'cachedeck'");
        await mysql.query(...sessions.map(({ id }) => `KILL ${id}`));
      }),
    },
    { name: "cut the store's connections", weight: 1, run: afterChurn(async ({ storeRelay }) => storeRelay.cut()) },
    // The longer spells outlast the deadline of a statement, and that of a replica's heartbeat.
    { name: "hang a node's connection", weight: 1, run: hang(({ relays }) => relays, [500, 2000, 6000]) },
    { name: "hang the store's connections", weight: 1, run: hang(({ storeRelay }) => [storeRelay], [500, 2000, 8000]) },
    {
      name: "step the clock",
      weight: 2,
      async run(scene) {
        const stepMs = scene.random.pick([-90_000, -3000, 3000, 90_000]);
        await scene.rig.stepClock(stepMs);
        await sleep(1200);
        await churn(scene);
        await scene.rig.stepClock(0);
        return { detail: `by ${stepMs} ms` };
      },
    },
  ];
  return { kinds, walkedThroughEveryChange: () => cut.isComplete() && crash.isComplete() };
}
