import { router } from "../trpc.ts";
import { accountProcedures } from "./accounts.ts";
import { nodeActionProcedures } from "./actions.ts";
import { clusterProcedures } from "./clusters.ts";
import { findingsProcedure } from "./findings.ts";
import { nodeProcedures } from "./nodes.ts";

export const fleetRouter = router({
  ...clusterProcedures,
  ...nodeProcedures,
  ...nodeActionProcedures,
  ...accountProcedures,
  findings: findingsProcedure,
});
