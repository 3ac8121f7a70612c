import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startEmbeddedPostgres } from "./server.ts";

export type ScratchPostgres = AsyncDisposable & { url: string };

/** A server for tests and checks: not durable, and deleted when disposed of. */
export async function startScratchPostgres(): Promise<ScratchPostgres> {
  const folder = await mkdtemp(join(tmpdir(), "cachedeck-postgres-"));
  const server = await startEmbeddedPostgres({ folder, settings: { fsync: "off", max_connections: "300" } });
  return {
    url: server.url,
    async [Symbol.asyncDispose](): Promise<void> {
      await server.stop();
      await rm(folder, { recursive: true });
    },
  };
}
