import { say } from "../terminal.ts";

/** What a long-running command has started, and the request to stop it all. */
export type Lifetime = { stack: AsyncDisposableStack; signal: AbortSignal };

/** Runs `start`, waits for Ctrl-C or a stop signal, then undoes the stack in reverse, also when `start` fails. */
export async function runUntilStopped(start: (lifetime: Lifetime) => Promise<void>): Promise<void> {
  const stop = new AbortController();
  const stopped = new Promise((resolve) => stop.signal.addEventListener("abort", resolve));
  for (const event of ["SIGINT", "SIGTERM", "SIGHUP", "disconnect"]) process.on(event, () => stop.abort());
  // A closed terminal or pipe must not end the process before it has stopped its servers.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

  await using stack = new AsyncDisposableStack();
  try {
    await start({ stack, signal: stop.signal });
    await stopped;
  } catch (error) {
    if (!stop.signal.aborted) throw error;
  }
  say("Stopping");
}
