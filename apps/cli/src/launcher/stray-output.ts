import { createInterface } from "node:readline";
import type { Readable } from "node:stream";

const PINO_ERROR_LEVEL = 50;

/**
 * Passes a service's standard error on as JSON lines. Node and Next write warnings and crashes there as plain text, and
 * the lines of one such burst become one record.
 */
export function forwardAsJson(name: string, stderr: Readable): void {
  const stray: string[] = [];
  function flush(): void {
    const msg = stray.splice(0).join("\n");
    console.error(JSON.stringify({ level: PINO_ERROR_LEVEL, time: Date.now(), name, msg }));
  }
  createInterface(stderr).on("line", (line) => {
    if (line.startsWith('{"level":')) console.error(line);
    else if (stray.push(line) === 1) setImmediate(flush);
  });
}
