import { isDeepStrictEqual } from "node:util";
import type { AlertReport, Judgement } from "@cachedeck/core/alerts/alert";
import { checkBuiltIns, type Pending, settle } from "@cachedeck/core/alerts/built-in";
import { type CacheWatch, chartOf } from "@cachedeck/core/alerts/cache-watch";
import { notify } from "@cachedeck/db/alerts/notify";
import { findAlerts, type StoredAlert } from "@cachedeck/db/alerts/stored";
import { toJson } from "@cachedeck/db/json";
import type { Entities, Store } from "@cachedeck/db/store";
import type { Round } from "../cluster/task.ts";
import { readFacts } from "./facts.ts";
import { watchHitRatios } from "./hit-ratio.ts";
import { type RuleMemory, watchRules } from "./rules.ts";

interface Memory {
  watches: Record<string, CacheWatch>;
  pending: Pending;
  rules: RuleMemory;
}

interface Held {
  memory: Memory;
  revision: number;
  savedAtMs: number;
}

const NO_MEMORY: Memory = { watches: {}, pending: {}, rules: { readToMs: 0, watches: {} } };
/** Between transitions, a crash forgets at most this much of what the baselines have learnt. */
const SAVE_EVERY_MS = 15_000;

async function load(entities: Entities, clusterId: number): Promise<Held> {
  await entities.alertMemory.createMany({
    data: { clusterId, revision: 0, value: toJson(NO_MEMORY) },
    skipDuplicates: true,
  });
  const { revision, value } = await entities.alertMemory.findUniqueOrThrow({ where: { clusterId } });
  return { memory: value as unknown as Memory, revision, savedAtMs: 0 };
}

type Write = (entities: Entities) => Promise<unknown>;

function transitions(
  clusterId: number,
  open: ReadonlyMap<string, StoredAlert>,
  judgements: ReadonlyMap<string, Judgement>,
  { watches }: Memory,
  now: Date,
): Write[] {
  const writes: Write[] = [];
  for (const [openKey, judgement] of judgements) {
    if (typeof judgement === "string" || open.has(openKey)) continue;
    const { sinceMs, report, ...subject } = judgement;
    const data = { ...subject, clusterId, openKey, report: toJson(report), since: new Date(sinceMs), firedAt: now };
    writes.push((entities) => entities.alert.create({ data }));
  }
  for (const [key, { id, report, notifiedAt }] of open) {
    const judgement = judgements.get(key);
    const update = (revised: Partial<AlertReport>, data: object = {}): void => {
      const where = { id, endedAt: null };
      writes.push((entities) =>
        entities.alert.updateMany({ where, data: { ...data, report: toJson({ ...report, ...revised }) } }),
      );
    };
    const end = { openKey: null, endedAt: now };
    const watch = watches[key];
    if (judgement === undefined) update({}, { ...end, ending: "changed" });
    else if (judgement === "ok") {
      update(watch ? { chart: chartOf(watch) } : {}, {
        ...end,
        ending: "recovered",
        owesRecovery: notifiedAt !== null,
      });
    } else if (judgement !== "unknown" && !isDeepStrictEqual(judgement.report.causes, report.causes)) {
      // A diagnosis can arrive after the alert.
      update({ causes: judgement.report.causes });
    }
  }
  return writes;
}

/** A `ClusterTask`. Transitions, their messages and the detectors' memory commit together. */
export function watchAlerts({
  store,
  clusterId,
}: {
  store: Store;
  clusterId: number;
}): (round: Round) => Promise<void> {
  const { prisma } = store;
  let held: Held | null = null;

  return async (round: Round): Promise<void> => {
    const { atMs } = round;
    held ??= await load(prisma, clusterId);
    const { revision, savedAtMs, memory: previous } = held;
    const facts = await readFacts(prisma, clusterId);
    if (!facts) return;
    const unfinished = await findAlerts(prisma, {
      where: { clusterId, OR: [{ endedAt: null }, { owesRecovery: true }] },
    });
    const open = new Map(unfinished.flatMap((alert) => (alert.openKey ? [[alert.openKey, alert]] : [])));
    const openKeys = new Set(open.keys());

    const builtIn = settle(checkBuiltIns(facts, atMs), openKeys, previous.pending, atMs);
    const hitRatios = watchHitRatios(facts, round, previous.watches, openKeys);
    const rules = await watchRules(store, facts, previous.rules, hitRatios.watches, atMs);
    const memory: Memory = { watches: hitRatios.watches, pending: builtIn.pending, rules: rules.memory };
    const judgements = new Map([...builtIn.judgements, ...hitRatios.judgements, ...rules.judgements]);
    const writes = transitions(clusterId, open, judgements, memory, new Date(atMs));
    const mayTell = unfinished.some(({ notifiedAt, owesRecovery }) => !notifiedAt || owesRecovery);
    if (writes.length === 0 && !mayTell && atMs - savedAtMs < SAVE_EVERY_MS) {
      held = { memory, revision, savedAtMs };
      return;
    }

    // Whatever stops the commit, the next round starts from what is stored.
    held = null;
    const changed = await prisma.$transaction(async (entities) => {
      const { count } = await entities.alertMemory.updateMany({
        where: { clusterId, revision },
        data: { revision: revision + 1, value: toJson(memory) },
      });
      if (count === 0) return null;
      for (const write of writes) await write(entities);
      const told = (writes.length > 0 || mayTell) && (await notify(entities, store.secrets, clusterId, atMs));
      return told || writes.length > 0;
    });
    if (changed === null) return;
    held = { memory, revision: revision + 1, savedAtMs: atMs };
    if (changed) await store.signals.send({ topic: "alerts", clusterId });
  };
}
