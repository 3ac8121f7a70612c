import { deleteClusterAdvice } from "../advisor/stored.ts";
import { deleteClusterHistory } from "../history/delete.ts";
import type { Store } from "../store.ts";
import { deleteClusterTrials } from "../trials/removal.ts";

/** Deletes a cluster with everything that is stored about it. Its events stay in the activity log. */
export async function deleteCluster({ prisma, pool }: Store, clusterId: number): Promise<void> {
  await prisma.cluster.delete({ where: { id: clusterId } });
  await deleteClusterAdvice(prisma, clusterId);
  await deleteClusterTrials(prisma, clusterId);
  await deleteClusterHistory(pool, clusterId);
}
