import { parseNodeUrl } from "@cachedeck/core/fleet/url";
import { Link } from "../stand-in/wire/link.ts";
import { type Conversation, type Login, listen } from "../stand-in/wire/listener.ts";
import { freePort, LOOPBACK } from "../system/ports.ts";
import { POLL_MS } from "./servers.ts";

/** The reads of every digest, which no one server could answer a hundred times in each interval. */
const COSTLY = /_by_digest|stats_mysql_query_digest/;
/** Times, which differ between the nodes' reads. A lone 0 asks for everything, and so is kept. */
const TIMES = /[1-9]\d*/g;

function unused(): never {
  throw new Error("The control service sends only text statements.");
}

/**
 * Returns a function that opens one more port to the server at `url`, which the control service takes for another node.
 * All statements are passed on, but a costly one only once in each interval: the other ports get the same bytes.
 */
export function aliasesOf(url: string, stack: AsyncDisposableStack): () => Promise<string> {
  const server = parseNodeUrl(url);
  const answers = new Map<string, { interval: number; bytes: Promise<Buffer> }>();

  function open(login: Login): Conversation {
    const link = Link.open(server, login);
    return {
      query(sql: string, payload: Buffer): Promise<Buffer> {
        const ask = async (): Promise<Buffer> => (await (await link).send(payload)).bytes;
        if (!COSTLY.test(sql)) return ask();
        const [key, interval] = [sql.replaceAll(TIMES, ""), Math.floor(Date.now() / POLL_MS)];
        const last = answers.get(key);
        const bytes = last?.interval === interval ? last.bytes : ask();
        answers.set(key, { interval, bytes });
        return bytes;
      },
      useSchema: unused,
      prepare: unused,
      execute: unused,
      closeStatement: unused,
      close: (): void => void link.then((opened) => opened.close()),
    };
  }

  return async () => {
    const port = await freePort();
    const face = { version: "8.4.0", passwordOf: (): string => server.password, denial: (): string => "Denied", open };
    stack.adopt(await listen({ host: LOOPBACK, port }, face), (listener) => listener.close());
    return Object.assign(new URL(url), { port }).href;
  };
}
