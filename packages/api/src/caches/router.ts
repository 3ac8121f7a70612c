import { router } from "../trpc.ts";
import { clusterCacheProcedures } from "./cluster.ts";
import { singleCacheProcedures } from "./single.ts";

export const cachesRouter = router({ ...singleCacheProcedures, ...clusterCacheProcedures });
