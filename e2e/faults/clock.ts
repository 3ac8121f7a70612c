// Loaded into the services ahead of their own code, so that a test can step their wall clock.
import { readFileSync, watchFile } from "node:fs";

const path = process.env.TEST_CLOCK_FILE as string;
const read = () => Number(readFileSync(path, "utf8"));
let offsetMs = read();
watchFile(path, { interval: 100, persistent: false }, () => {
  offsetMs = read();
});

const realNow = Date.now;
Date.now = () => realNow() + offsetMs;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], newTarget),
});
