import { logError } from "@cachedeck/api/log";
import { openStore, type Store } from "@cachedeck/db/store";
import { z } from "zod";

const environment = z.object({
  DATABASE_URL: z.string(),
  CACHEDECK_SECRET: z.string(),
  CACHEDECK_URL: z.string().optional(),
  PORT: z.string().default("3000"),
});

interface Installation {
  store: Store;
  secret: string;
  baseUrl: string;
}

// Next loads this module once for pages and once for routes, and again on each edit. They share one pool.
const shared = globalThis as { cachedeck?: Promise<Installation> };

async function open(): Promise<Installation> {
  const { DATABASE_URL: databaseUrl, CACHEDECK_SECRET: secret, CACHEDECK_URL, PORT } = environment.parse(process.env);
  const baseUrl = CACHEDECK_URL?.replace(/\/+$/, "") || `http://127.0.0.1:${PORT}`;
  const onError = (error: unknown): void => logError("The store failed", { cause: String(error) });
  return { store: await openStore({ databaseUrl, secret, onError }), secret, baseUrl };
}

export function getInstallation(): Promise<Installation> {
  shared.cachedeck ??= open().catch((error) => {
    shared.cachedeck = undefined;
    throw error;
  });
  return shared.cachedeck;
}
