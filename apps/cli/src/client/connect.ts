import { DEFAULT_URL } from "../commands/options.ts";
import { type Api, connectApi } from "./api.ts";

export function apiFromEnvironment(): Api {
  const token = process.env.CACHEDECK_TOKEN?.trim();
  if (!token)
    throw new Error("Set CACHEDECK_TOKEN to an API token. You can create one on the console's Settings page.");
  return connectApi(process.env.CACHEDECK_URL || DEFAULT_URL, token);
}
