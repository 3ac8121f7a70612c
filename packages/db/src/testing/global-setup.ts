import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type ScratchPostgres, startScratchPostgres } from "../embedded/scratch.ts";

/** Gives all of Vitest's workers one PostgreSQL, which starts only when a test first asks for its address. */
export default async function setup(): Promise<() => Promise<void>> {
  let postgres: Promise<ScratchPostgres> | undefined;
  const broker = createServer((_request, response) => {
    postgres ??= startScratchPostgres();
    postgres.then(
      ({ url }) => response.end(url),
      (error) => response.writeHead(500).end(String(error)),
    );
  }).listen(0, "127.0.0.1");
  await once(broker, "listening");
  process.env.TEST_POSTGRES_BROKER = `http://127.0.0.1:${(broker.address() as AddressInfo).port}`;

  return async (): Promise<void> => {
    broker.close();
    await (await postgres)?.[Symbol.asyncDispose]();
  };
}
