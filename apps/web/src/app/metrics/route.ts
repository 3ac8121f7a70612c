import { metricsResponse } from "@cachedeck/api/metrics/response";
import { getApi } from "#server/api.ts";

export async function GET(request: Request): Promise<Response> {
  return metricsResponse(await (await getApi()).createContext(request.headers));
}
