import { setTimeout as sleep } from "node:timers/promises";
import { startRelay } from "@cachedeck/lab/system/relay";
import { waitFor } from "@cachedeck/lab/system/wait";
import type { Rig } from "./rig.ts";

/** An outage is mailed after 9 s and its end after 20 s, if no fault is in the way. */
const OVERDUE_MS = 120_000;
const LOOK_EVERY_MS = 1000;

/**
 * A node in a cluster of its own that goes down, and comes back as soon as that has been mailed, again and again. So
 * faults fall on alerts at every stage.
 */
export async function startCanary({ api, mailpit, steady }: Rig, name: string, delayMs: number) {
  const relay = await startRelay(steady.statsUrl);
  await api("POST", "/clusters", { name, observeOnly: true });
  await api("POST", `/clusters/${name}/nodes`, { name, engine: "proxysql", url: relay.url });
  await waitFor(`${name} to be up`, async () => (await api("GET", `/clusters/${name}/nodes`)).items[0].health === "up");

  /** Going down and coming back are one turn each. */
  const turns = { taken: 0, mailed: 0, lastAtMs: 0 };
  const stopping = new AbortController();

  /** A message that is sent again after a crash keeps its id. */
  async function countMail() {
    const query = new URLSearchParams({ query: `subject:${name}`, limit: "1000" });
    const { messages } = await (await fetch(`${mailpit.webUrl}/api/v1/search?${query}`)).json();
    return new Set(messages.map(({ MessageID }) => MessageID)).size;
  }

  async function run() {
    const { signal } = stopping;
    await sleep(delayMs, undefined, { signal });
    for (;;) {
      turns.taken += 1;
      turns.lastAtMs = performance.now();
      relay.refuse(turns.taken % 2 === 1);
      while ((await countMail()) < turns.taken) await sleep(LOOK_EVERY_MS, undefined, { signal });
      turns.mailed += 1;
    }
  }
  const running = run().catch((error) => {
    if (!stopping.signal.aborted) throw error;
  });

  return {
    name,
    turns,
    /** Says what is wrong, if there is not one message for each turn but the one in progress. */
    async findLoss() {
      const due = performance.now() - turns.lastAtMs > OVERDUE_MS ? turns.taken : turns.mailed;
      const count = await countMail();
      return count < due || count > turns.taken ? `${name}: ${count} messages for ${turns.taken} turns` : null;
    },
    async stop() {
      stopping.abort();
      await running;
      await relay.stop();
    },
  };
}

export type Canary = Awaited<ReturnType<typeof startCanary>>;
