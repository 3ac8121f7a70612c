import { accessRouter } from "./access/router.ts";
import { activityRouter } from "./activity/router.ts";
import { advisorRouter } from "./advisor/router.ts";
import { alertsRouter } from "./alerts/router.ts";
import { cachesRouter } from "./caches/router.ts";
import { fleetRouter } from "./fleet/router.ts";
import { historyRouter } from "./history/router.ts";
import { liveProcedure } from "./live/router.ts";
import { manifestRouter } from "./manifest/router.ts";
import { queriesRouter } from "./queries/router.ts";
import { runsRouter } from "./runs/router.ts";
import { searchProcedure } from "./search/router.ts";
import { trialsRouter } from "./trials/router.ts";
import { router } from "./trpc.ts";

export const appRouter = router({
  fleet: fleetRouter,
  queries: queriesRouter,
  caches: cachesRouter,
  advisor: advisorRouter,
  history: historyRouter,
  manifest: manifestRouter,
  alerts: alertsRouter,
  runs: runsRouter,
  trials: trialsRouter,
  access: accessRouter,
  activity: activityRouter,
  search: searchProcedure,
  live: liveProcedure,
});

export type AppRouter = typeof appRouter;
