import type { Store } from "@cachedeck/db/store";
import type { Logger } from "pino";

/** What every part of the control service is given. */
export interface Services {
  store: Store;
  log: Logger;
  installationId: string;
  pollIntervalMs: number;
}
