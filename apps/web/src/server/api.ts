import { type ApiServer, createApiServer } from "@cachedeck/api/http/server";
import { getInstallation } from "./installation.ts";

let api: ApiServer | undefined;

export async function getApi(): Promise<ApiServer> {
  const installation = await getInstallation();
  api ??= createApiServer(installation);
  return api;
}
