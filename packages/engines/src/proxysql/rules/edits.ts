import { hash } from "node:crypto";
import { isSealed, markOf, RELEASED_COMMENT, released } from "./mark.ts";
import { activeRows, DEFAULTS, differingColumns, type RuleRow, type RuleTable, sameRow } from "./row.ts";
import type { Snapshot } from "./snapshot.ts";

/** One rule that two tables disagree about. */
export interface Difference {
  id: string;
  before: RuleRow | undefined;
  after: RuleRow | undefined;
}

const MAX_FAST_ROUTING_LINES = 20;
const MAX_VALUE_LENGTH = 200;

export function differences(before: RuleTable, after: RuleTable): Difference[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((id) => !sameRow(before.get(id), after.get(id)))
    .sort((a, b) => Number(a) - Number(b))
    .map((id) => ({ id, before: before.get(id), after: after.get(id) }));
}

/** What we wrote to memory and never loaded. Only a sealed row proves that: our mark alone survives a hand edit. */
export function unloadedChanges({ runtime, memory }: Snapshot, installationId: string): Difference[] {
  return differences(runtime, memory).filter(({ before, after }) => {
    if (before === undefined) return after?.active === "1" && isSealed(after, installationId);
    return (
      markOf(before, installationId) !== null && (isSealed(after, installationId) || sameRow(after, released(before)))
    );
  });
}

/** What a LOAD would publish for someone else, one line each. */
export function pendingEdits(snapshot: Snapshot, installationId: string): string[] {
  const ours = idsTouched(unloadedChanges(snapshot, installationId), snapshot.memory, installationId);
  const rules = differences(snapshot.runtime, activeRows(snapshot.memory))
    .filter(({ id }) => !ours.has(id))
    .map((difference) => describe({ ...difference, after: snapshot.memory.get(difference.id) }));
  const fastRouting = describeFastRouting(snapshot.fastRouting.runtime, snapshot.fastRouting.memory);
  return [...rules, ...fastRouting].map((line) => `Not loaded: ${line}`);
}

/** What a SAVE would store for someone else, apart from the edits that are pending too. */
export function unsavedEdits({ runtime, memory, disk, fastRouting }: Snapshot, installationId: string): string[] {
  const pending = new Set(differences(runtime, activeRows(memory)).map(({ id }) => id));
  const rules = foreignDifferences(disk, memory, installationId).filter(({ id }) => !pending.has(id));
  const pendingRoutes = fastRouting.runtime.symmetricDifference(fastRouting.memory);
  const routes = describeFastRouting(
    fastRouting.disk.difference(pendingRoutes),
    fastRouting.memory.difference(pendingRoutes),
  );
  return [...rules.map(describe), ...routes].map((line) => `Not saved: ${line}`);
}

/** The differences between an older table and a newer one that do not concern our own rules. */
export function foreignDifferences(older: RuleTable, newer: RuleTable, installationId: string): Difference[] {
  const all = differences(older, newer);
  const changes = all.filter(({ before, after }) => {
    if (before !== undefined && markOf(before, installationId) === null) return false;
    return after === undefined || after.comment === RELEASED_COMMENT || markOf(after, installationId) !== null;
  });
  const ours = idsTouched(changes, newer, installationId);
  return all.filter(({ id }) => !ours.has(id));
}

function idsTouched(changes: Difference[], table: RuleTable, installationId: string): Set<string> {
  return new Set(changes.flatMap((change) => [change.id, adoptedFrom(change, table, installationId) ?? change.id]));
}

/** The id of the rule that left `table` when this change adopted it. */
export function adoptedFrom({ before, after }: Difference, table: RuleTable, installationId: string): string | null {
  const id = markOf(after, installationId)?.replaces;
  return before === undefined && id !== undefined && !table.has(id) ? id : null;
}

export function describe({ id, before, after }: Difference): string {
  if (after === undefined) return `Rule ${id} deleted`;
  const settings = differingColumns(before ?? DEFAULTS, after)
    .filter((column) => column !== "rule_id")
    .map((column) => `${column}=${showValue(after[column])}`);
  return `Rule ${id} ${before === undefined ? "added" : "changed"}: ${settings.join(", ")}`;
}

export function describeFastRouting(before: Set<string>, after: Set<string>): string[] {
  const lines = [
    ...[...after.difference(before)].map((route) => `${route} added`),
    ...[...before.difference(after)].map((route) => `${route} deleted`),
  ].sort();
  const rest = lines.splice(MAX_FAST_ROUTING_LINES);
  return rest.length === 0 ? lines : [...lines, `${rest.length} more fast routes (${checksum(rest.join())})`];
}

/** An override names the lines that a person saw, so a shortened line must still change when the edit does. */
function showValue(value: string | null): string {
  if (value === null || /^-?\d+$/.test(value)) return value ?? "NULL";
  if (value.length <= MAX_VALUE_LENGTH) return JSON.stringify(value);
  return `${JSON.stringify(value.slice(0, MAX_VALUE_LENGTH))}… (${checksum(value)})`;
}

function checksum(text: string): string {
  return `checksum ${hash("sha256", text).slice(0, 8)}`;
}
