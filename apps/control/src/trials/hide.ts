import type { Poll, ProxyDelta } from "@cachedeck/core/fleet/poll";

/** The trial account is no application: its calls count towards no query's figures, accounts or verdict. */
export function withoutTrials(poll: Poll<ProxyDelta>, trialUser: string | undefined): Poll<ProxyDelta> {
  return {
    ...poll,
    texts: poll.texts.filter(({ account }) => account !== trialUser),
    deltas: poll.deltas.filter(({ account }) => account !== trialUser),
  };
}
