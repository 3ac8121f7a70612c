import type { NodeProfile } from "@cachedeck/core/fleet/node";
import type { Poll, ProxyDelta } from "@cachedeck/core/fleet/poll";
import type { Entities } from "@cachedeck/db/store";

async function isNotTrial(entities: Entities, clusterId: number): Promise<(account: string | null) => boolean> {
  const trial = await entities.trialAccount.findUnique({ where: { clusterId }, select: { user: true } });
  return (account) => account !== trial?.user;
}

/** The trial account is no application: its calls count towards no query's figures, accounts or verdict. */
export async function withoutTrials(
  entities: Entities,
  clusterId: number,
  poll: Poll<ProxyDelta>,
): Promise<Poll<ProxyDelta>> {
  const counts = await isNotTrial(entities, clusterId);
  return {
    ...poll,
    texts: poll.texts.filter(({ account }) => counts(account)),
    deltas: poll.deltas.filter(({ account }) => counts(account)),
  };
}

/** A second account on a proxy that shares its entries would put a caution on every cache there. */
export async function withoutTrialAccount(
  entities: Entities,
  clusterId: number,
  profile: NodeProfile,
): Promise<NodeProfile> {
  if (!profile.accounts) return profile;
  return { ...profile, accounts: profile.accounts.filter(await isNotTrial(entities, clusterId)) };
}
