import { loadavg } from "node:os";
import { parseArgs } from "node:util";
import { programPath } from "../servers/programs.ts";
import { createScratch, runProgram } from "../system/child.ts";
import { keepIn } from "../system/keep.ts";
import { coldWarmCached } from "./cold-warm-cached.ts";
import { openConsole } from "./console.ts";
import { layers } from "./layers.ts";
import { Loader } from "./load.ts";
import { queryCache } from "./query-cache.ts";
import type { Study } from "./study.ts";
import { transport } from "./transport.ts";
import { workingSet } from "./working-set.ts";

const STUDIES: Record<string, Study> = {
  "cold-warm-cached": coldWarmCached,
  "query-cache": queryCache,
  layers,
  transport,
  "working-set": workingSet,
};
const MAX_SECONDS = 300;

async function carryOut(study: Study, loader: Loader): Promise<string> {
  await using servers = new AsyncDisposableStack();
  return await study(loader, keepIn(servers));
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { seconds: { type: "string", default: "3" } },
  });
  const seconds = Number(values.seconds);
  if (
    !Number.isInteger(seconds) ||
    seconds < 1 ||
    seconds > MAX_SECONDS ||
    positionals.some((name) => !Object.hasOwn(STUDIES, name))
  ) {
    throw new Error(`Usage: npm run studies -- [--seconds 1..${MAX_SECONDS}] [${Object.keys(STUDIES).join("] [")}]`);
  }
  const [busy = 0] = loadavg();
  const sysbench = await programPath("sysbench", console.error);
  await using deck = await openConsole();
  const scratch = await createScratch("studies");
  const loader = new Loader(deck, sysbench, scratch.path, seconds);

  for (const [name, study] of Object.entries(STUDIES)) {
    if (positionals.length > 0 && !positionals.includes(name)) continue;
    console.error(`Running ${name}`);
    const findings = await carryOut(study, loader).catch((error: Error) => {
      process.exitCode = 1;
      return `Failed: ${error.message}`;
    });
    console.log(`### ${name}\n\n${findings}\n`);
  }
  const version = (await runProgram(sysbench, ["--version"])).trim();
  const machine = loader.runs[0]?.host.machine ?? "Nothing was measured";
  console.log(`${machine}. ${version}, ${seconds} s a pass. Load average before the start: ${busy.toFixed(1)}.`);
  console.error(deck.directions);
  await scratch.remove();
}

await main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
