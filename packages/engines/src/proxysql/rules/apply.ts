import { setTimeout as sleep } from "node:timers/promises";
import type { ChangeResult, RuleChange } from "@cachedeck/core/caches/rule";
import type { Address } from "@cachedeck/core/fleet/node";
import type { ApplyOptions } from "../../engine.ts";
import type { Session } from "../../wire/session.ts";
import { type Peers, readMembers } from "../cluster.ts";
import { readOnlyBlock, readVariables } from "../variables.ts";
import { blockedBy, localObstacles } from "./blocks.ts";
import { differences, foreignDifferences, pendingEdits } from "./edits.ts";
import { markOf, tombstone } from "./mark.ts";
import { type Cluster, hasStuckPeer, peerObstacles } from "./peers.ts";
import { type Plan, planWrites } from "./plan.ts";
import { type RuleTable, sameRow } from "./row.ts";
import { readRuntime, readSnapshot, type Snapshot } from "./snapshot.ts";
import { afterWrites, tombstoneDeletions, toStatements, undoWrites, type Write } from "./writes.ts";

const LOAD = "LOAD MYSQL QUERY RULES TO RUNTIME";
const SAVE = "SAVE MYSQL QUERY RULES TO DISK";
const EPOCH_MS = 1000;

/** One batch of changes: check, write, check again, load, read back, save. */
export class RuleBatch {
  readonly #session: Session;
  readonly #peers: Peers;
  readonly #installationId: string;
  readonly #dryRun: boolean;
  readonly #override: string[];
  readonly #satellites: Address[];
  readonly #result: ChangeResult = { statements: [], failures: [], blocked: null };

  constructor(session: Session, peers: Peers, installationId: string, options: ApplyOptions) {
    this.#session = session;
    this.#peers = peers;
    this.#installationId = installationId;
    this.#dryRun = options.dryRun ?? false;
    this.#satellites = options.satellites ?? [];
    this.#override = options.override ?? [];
  }

  async apply(changes: RuleChange[]): Promise<ChangeResult> {
    const installationId = this.#installationId;
    const variables = await readVariables(this.#session);
    const readOnly = readOnlyBlock(variables);
    if (readOnly) return { ...this.#result, blocked: { ...readOnly, edits: [] } };

    const cluster = {
      members: [...(await readMembers(this.#session, variables)), ...this.#satellites],
      peers: this.#peers,
    };
    const snapshot = await this.#tidy(await readSnapshot(this.#session));
    const fastRouting = (await readRuntime(this.#session)).hasFastRouting;
    const plan = planWrites(changes, snapshot, { installationId, variables, fastRouting });
    this.#result.failures = plan.failures;

    const mustLoad =
      plan.writes.length > 0 || plan.expected.some(({ row }) => !sameRow(row, snapshot.runtime.get(row.rule_id)));
    const stuck = !mustLoad && (await hasStuckPeer(this.#session, cluster));
    const mustSave = mustLoad || this.#hasUnsavedChange(snapshot);
    if (!mustSave && !stuck && !this.#dryRun) return this.#result;

    const onPeers = await peerObstacles(this.#session, snapshot, cluster, installationId);
    this.#result.blocked = blockedBy([...localObstacles(snapshot, installationId), ...onPeers], this.#override);
    if (this.#result.blocked) return this.#result;

    if (mustLoad && !(await this.#publish(plan, snapshot))) return this.#result;
    if (mustSave) await this.#send(SAVE);
    if (!this.#dryRun && (stuck || mustLoad)) await this.#freeStuckPeer(cluster);
    return this.#result;
  }

  /** Undoes what an earlier batch wrote and did not load, and clears its tombstones. Neither changes a rule in force. */
  async #tidy(snapshot: Snapshot): Promise<Snapshot> {
    const undone = await this.#write(snapshot.memory, undoWrites(snapshot, this.#installationId));
    return { ...snapshot, memory: await this.#write(undone, tombstoneDeletions(undone, this.#installationId)) };
  }

  #hasUnsavedChange({ disk, memory }: Snapshot): boolean {
    return differences(disk, memory).length > foreignDifferences(disk, memory, this.#installationId).length;
  }

  /** Returns false, with memory as it was, when someone began an edit while we wrote. */
  async #publish(plan: Plan, before: Snapshot): Promise<boolean> {
    let memory = await this.#write(before.memory, plan.writes);
    if (!this.#dryRun) {
      const written = await readSnapshot(this.#session);
      this.#result.blocked = blockedBy(localObstacles(written, this.#installationId), this.#override);
      if (this.#result.blocked) {
        await this.#tidy(written);
        return false;
      }
      memory = written.memory;
    }
    await this.#send(LOAD);
    if (!this.#dryRun) memory = await this.#readBack(plan, memory);
    await this.#write(memory, tombstoneDeletions(memory, this.#installationId));
    return true;
  }

  /** Withdraws any rule of ours that did not load as it was written. */
  async #readBack({ expected }: Plan, memory: RuleTable): Promise<RuleTable> {
    const runtime = (await readRuntime(this.#session)).rules;
    const withdrawals: Write[] = [];
    for (const { change, row } of expected) {
      if (sameRow(runtime.get(row.rule_id), row.active === "1" ? row : undefined)) continue;
      const problem = {
        code: "read-back",
        message: `Rule ${row.rule_id} did not load as it was written.`,
        fix: "Check the proxy's log, and whether another tool manages its rules.",
      };
      this.#result.failures.push({ change, problem });
      const before = memory.get(row.rule_id);
      const mark = markOf(before, this.#installationId);
      const after = mark && tombstone(row.rule_id, mark);
      if (before && after && !sameRow(before, after)) withdrawals.push({ before, after });
    }
    const withdrawn = await this.#write(memory, withdrawals);
    if (withdrawals.length > 0) await this.#send(LOAD);
    return withdrawn;
  }

  /** Loads the same rules again in a later second, if that still touches nobody's work. */
  async #freeStuckPeer(cluster: Cluster): Promise<void> {
    if (!(await hasStuckPeer(this.#session, cluster))) return;
    await sleep(EPOCH_MS);
    const snapshot = await readSnapshot(this.#session);
    const onPeers = await peerObstacles(this.#session, snapshot, cluster, this.#installationId);
    if (onPeers.length === 0 && pendingEdits(snapshot, this.#installationId).length === 0) await this.#send(LOAD);
  }

  async #write(memory: RuleTable, writes: Write[]): Promise<RuleTable> {
    for (const statement of toStatements(writes)) await this.#send(statement);
    return afterWrites(memory, writes);
  }

  async #send(statement: string): Promise<void> {
    this.#result.statements.push(statement);
    if (!this.#dryRun) await this.#session.execute(statement);
  }
}
