import { getApi } from "#server/api.ts";

export async function GET(request: Request): Promise<Response> {
  return (await getApi()).handle(request);
}
