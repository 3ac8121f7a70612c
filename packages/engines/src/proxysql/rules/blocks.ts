import type { ChangeResult } from "@cachedeck/core/caches/rule";
import { pendingEdits, unsavedEdits } from "./edits.ts";
import type { Snapshot } from "./snapshot.ts";

const REASONS = {
  "pending-edits": {
    message: "Someone has edited this proxy's rules without loading them, and loading ours would publish theirs.",
    fix: "Load their edit, or discard it with SAVE MYSQL QUERY RULES FROM RUNTIME, which also deletes inactive rules.",
  },
  "unsaved-edits": {
    message: "This proxy's rules differ from those on its disk, and saving ours would save that difference too.",
    fix: "Run SAVE MYSQL QUERY RULES TO DISK if the rules in force are the ones to keep.",
  },
  "peer-edits": {
    message: "A peer in this proxy's cluster holds unloaded or inactive rules, which a load here would erase.",
    fix: "Load or delete them on that peer.",
  },
  "cluster-split": {
    message: "The nodes of this proxy's cluster hold different rules, and a load here would overwrite the others'.",
    fix: "Wait a few seconds. If they still differ, run LOAD MYSQL QUERY RULES TO RUNTIME on the node that is right.",
  },
  "peer-unreachable": {
    message: "A peer in this proxy's cluster cannot be checked for rules that a load here would erase.",
    fix: "Bring it back, add it as a node with its own credentials, or take it out of proxysql_servers.",
  },
};

/** Something of someone else's that a load or save would publish or erase. */
export interface Obstacle {
  code: keyof typeof REASONS;
  edit: string;
}

export function localObstacles(snapshot: Snapshot, installationId: string): Obstacle[] {
  return [
    ...pendingEdits(snapshot, installationId).map((edit): Obstacle => ({ code: "pending-edits", edit })),
    ...unsavedEdits(snapshot, installationId).map((edit): Obstacle => ({ code: "unsaved-edits", edit })),
  ];
}

/** Lists every obstacle, those already agreed to included, so that `edits` can come back as the next override. */
export function blockedBy(obstacles: Obstacle[], override: readonly string[]): ChangeResult["blocked"] {
  const first = obstacles.find(({ edit }) => !override.includes(edit));
  return first ? { code: first.code, ...REASONS[first.code], edits: obstacles.map(({ edit }) => edit) } : null;
}
