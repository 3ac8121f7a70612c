import { type Address, ProblemError } from "@cachedeck/core/fleet/node";
import type { Session } from "../../wire/session.ts";
import type { Peers } from "../cluster.ts";
import type { Obstacle } from "./blocks.ts";
import { describe, describeFastRouting, foreignDifferences, pendingEdits } from "./edits.ts";
import { isTombstone } from "./mark.ts";
import { readRuntimeFastRouting, readSnapshot, type Snapshot } from "./snapshot.ts";

/** What ProxySQL compares to decide who copies whom. `version` is 1 until the first load after a start. */
interface Stamp {
  version: number;
  epochS: number;
  checksum: string;
}

export interface Cluster {
  members: Address[];
  peers: Peers;
}

async function readStamp(session: Session): Promise<Stamp> {
  const [[version, epoch, checksum] = []] = await session.queryArrays(
    "SELECT version,epoch,checksum FROM runtime_checksums_values WHERE name='mysql_query_rules'",
  );
  return { version: Number(version), epochS: Number(epoch), checksum: checksum ?? "" };
}

/** What a load on this node would erase on its peers. A peer that only lags behind our own changes loses nothing. */
export async function peerObstacles(
  session: Session,
  snapshot: Snapshot,
  { members, peers }: Cluster,
  installationId: string,
): Promise<Obstacle[]> {
  if (members.length === 0) return [];
  const own = await readStamp(session);
  const answers = await peers.ask(members, async (peer) => {
    const stamp = await readStamp(peer);
    const fastRouting = stamp.checksum === own.checksum ? null : await readRuntimeFastRouting(peer);
    return { stamp, fastRouting, tables: await readSnapshot(peer) };
  });
  const obstacles: Obstacle[] = [];
  for (const [name, answer] of answers) {
    const add = (code: Obstacle["code"], lines: string[]): number =>
      obstacles.push(...lines.map((line) => ({ code, edit: `${name}: ${line}` })));
    if (answer instanceof ProblemError) {
      add("peer-unreachable", [answer.problem.message]);
      continue;
    }
    const { stamp, fastRouting, tables } = answer;
    const inactive = [...tables.memory.values()].filter(
      (row) => row.active === "0" && !tables.runtime.has(row.rule_id) && !isTombstone(row, installationId),
    );
    add("peer-edits", pendingEdits(tables, installationId));
    add(
      "peer-edits",
      inactive.map((row) => `Inactive: ${describe({ id: row.rule_id, before: undefined, after: row })}`),
    );
    if (fastRouting === null) continue;
    const lost = [
      ...foreignDifferences(tables.runtime, snapshot.runtime, installationId).map(describe),
      ...describeFastRouting(fastRouting, await readRuntimeFastRouting(session)),
    ].map((line) => `A load here would mean: ${line}`);
    const lags = own.version > 1 && (stamp.version === 1 || stamp.epochS <= own.epochS);
    if (!lags || lost.length > 0)
      add("cluster-split", [`Rule checksum ${stamp.checksum}, not ${own.checksum}`, ...lost]);
  }
  return obstacles;
}

/**
 * A peer copies only a newer epoch, and epochs are whole seconds. One that copied an earlier load of the same second
 * as our latest would stay behind for good.
 */
export async function hasStuckPeer(session: Session, { members, peers }: Cluster): Promise<boolean> {
  if (members.length === 0) return false;
  const own = await readStamp(session);
  return [...(await peers.ask(members, readStamp)).values()].some(
    (stamp) =>
      !(stamp instanceof ProblemError) &&
      stamp.version > 1 &&
      stamp.epochS === own.epochS &&
      stamp.checksum !== own.checksum,
  );
}
