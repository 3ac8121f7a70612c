import { z } from "zod";
import { duration } from "../time/duration-field.ts";

/** Reads CACHEDECK_POLL_INTERVAL as milliseconds. */
export const pollInterval = duration
  .pipe(z.number().min(1000, "must be at least 1s").max(600_000, "must be at most 10m"))
  .prefault("5s");
