import { judgeQueryCache } from "@cachedeck/core/backend/query-cache";
import { judgeWorkingSet } from "@cachedeck/core/backend/working-set";
import { readNodeTotals } from "@cachedeck/db/history/nodes";
import { z } from "zod";
import { periodOf, range } from "../history/inputs.ts";
import { operationsIn, viewerProcedure } from "../trpc.ts";
import { byId, nodeWithId } from "./inputs.ts";

const operation = operationsIn("Fleet");

const finding = z.object({ message: z.string(), evidence: z.array(z.string()) });

export const findingsProcedure = viewerProcedure
  .meta(
    operation(
      "GET",
      "/nodes/{id}/findings",
      "Say whether a backend's working set fits in memory, and whether its own query cache helps",
    ),
  )
  .input(byId.extend(range))
  .output(
    z.object({
      workingSet: finding.extend({ verdict: z.enum(["fits", "warming", "exceeds", "unknown"]) }).nullable(),
      queryCache: finding.extend({ verdict: z.enum(["helping", "marginal", "hurting", "off", "unknown"]) }).nullable(),
    }),
  )
  .query(async ({ ctx: { store }, input }) => {
    const { id, clusterId, profile } = await nodeWithId(store.prisma, input.id);
    if (!profile || profile.traits) return { workingSet: null, queryCache: null };
    const { nodes } = await readNodeTotals(store.pool, { clusterId, ...periodOf(input) });
    const { counters = {}, gauges = {} } = nodes.get(id) ?? {};
    return {
      workingSet: judgeWorkingSet(counters, gauges),
      queryCache: gauges.cacheLimitBytes === undefined ? null : judgeQueryCache(counters, gauges),
    };
  });
