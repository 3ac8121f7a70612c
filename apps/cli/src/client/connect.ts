import { DEFAULT_HOST, DEFAULT_PORT } from "../commands/options.ts";
import { type Api, connectApi } from "./api.ts";

export function apiFromEnvironment(): Api {
  const token = process.env.CACHEDECK_TOKEN?.trim();
  if (!token)
    throw new Error("Set CACHEDECK_TOKEN to an API token. You can create one on the console's Settings page.");
  return connectApi(process.env.CACHEDECK_URL || `http://${DEFAULT_HOST}:${DEFAULT_PORT}`, token);
}
