import { getApi } from "#server/api.ts";

async function handle(request: Request): Promise<Response> {
  return (await getApi()).handle(request);
}

export { handle as DELETE, handle as GET, handle as PATCH, handle as POST, handle as PUT };
