import { router } from "../trpc.ts";
import { cacheProcedures } from "./caches.ts";
import { forecastProcedures } from "./forecasts.ts";
import { settingsProcedures } from "./settings.ts";

export const advisorRouter = router({ ...forecastProcedures, ...cacheProcedures, ...settingsProcedures });
