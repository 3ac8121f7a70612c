import { cachesRouter } from "./caches/router.ts";
import { fleetRouter } from "./fleet/router.ts";
import { queriesRouter } from "./queries/router.ts";
import { router } from "./trpc.ts";

export const appRouter = router({
  fleet: fleetRouter,
  queries: queriesRouter,
  caches: cachesRouter,
});

export type AppRouter = typeof appRouter;
