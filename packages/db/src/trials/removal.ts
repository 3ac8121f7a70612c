import type { Entities } from "../store.ts";

export async function deleteClusterTrials(entities: Entities, clusterId: number): Promise<void> {
  await entities.trial.deleteMany({ where: { clusterId } });
  await entities.trialAccount.deleteMany({ where: { clusterId } });
}
