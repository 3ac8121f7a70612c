/** Notes a server that is starting, so that it is stopped with the others. */
export type Keep = <Server extends { stop(): Promise<unknown> }>(starting: Server | Promise<Server>) => Promise<Server>;

/** Disposing of `stack` stops them, newest first. */
export function keepIn(stack: AsyncDisposableStack): Keep {
  return async (starting) => stack.adopt(await starting, async (server) => void (await server.stop()));
}
