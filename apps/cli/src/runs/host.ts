import { execFile, spawn } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { availableParallelism, cpus, release, totalmem, type } from "node:os";
import { promisify } from "node:util";
import { findReport } from "@cachedeck/core/runs/parse/output";
import type { HostReading, PerfReport } from "@cachedeck/core/runs/run";
import { escapeText } from "../terminal.ts";
import { findServers, processName, watchProcess } from "./server-process.ts";

const VULNERABILITIES = "/sys/devices/system/cpu/vulnerabilities";
const PERF_EVENTS = "context-switches,cycles,instructions,cache-misses";

function oneLine(text: string, length: number): string {
  return escapeText(text.trim()).slice(0, length);
}

async function readMitigations(): Promise<string[]> {
  const names = await readdir(VULNERABILITIES).catch(() => []);
  const lines = names.map(
    async (name) => `${name}: ${await readFile(`${VULNERABILITIES}/${name}`, "utf8").catch(() => "Unknown")}`,
  );
  return (await Promise.all(lines))
    .filter((line) => !line.includes(": Not affected"))
    .map((line) => oneLine(line, 400));
}

async function readDynimize(): Promise<string[] | null> {
  const { stdout = "" } = await promisify(execFile)("dyni", ["-status"], { timeout: 5000 }).catch(
    (failure: { stdout?: string }) => failure,
  );
  const lines = stdout
    .split("\n")
    .map((line) => oneLine(line, 200))
    .filter(Boolean);
  return lines.length > 0 ? lines.slice(0, 50) : null;
}

/**
 * perf counts for as long as its command runs. With `cat` as that command, an echo proves that counting has begun, and
 * closing the pipe ends it. Gives `null` where perf is absent or not allowed to attach.
 */
async function attachPerf(pid: number): Promise<(() => Promise<PerfReport | null>) | null> {
  const perf = spawn("perf", ["stat", "-x,", "-e", PERF_EVENTS, "-p", String(pid), "--", "cat"], {
    env: { ...process.env, LC_ALL: "C" },
    // Ctrl-C is for the load, and perf must outlast it.
    detached: true,
  });
  let output = "";
  perf.stderr.on("data", (chunk: Buffer) => {
    output += chunk.toString();
  });
  perf.stdin.on("error", () => {}).write("\n");
  const ended = new Promise<false>((resolve) =>
    perf.once("error", () => resolve(false)).once("close", () => resolve(false)),
  );
  if (!(await Promise.race([ended, new Promise((resolve) => perf.stdout.once("data", resolve))]))) return null;
  return async () => {
    perf.stdin.end();
    await ended;
    return findReport(output).perf;
  };
}

async function watchServer(pid: number): Promise<() => Promise<Pick<HostReading, "server" | "warnings">>> {
  const name = await processName(pid);
  if (name === "") throw new Error(`There is no process ${pid} in /proc on this machine.`);
  const stopPerf = await attachPerf(pid);
  const stopProcess = await watchProcess(pid, stopPerf === null);
  return async () => {
    const use = await stopProcess();
    const perf = await stopPerf?.();
    if (use.cpuS === null) return { server: null, warnings: [`Process ${pid} ended during the run.`] };
    const warnings = [
      ...(perf
        ? []
        : ["perf is absent or may not attach: no hardware counters, and context switches are a lower bound."]),
      ...(perf?.cycles === null ? ["This machine gives perf no hardware counters, as is usual in a virtual one."] : []),
      ...(use.readBytes === null ? ["Block I/O can be read only by root or the server's own user."] : []),
    ];
    const server = {
      ...use,
      process: oneLine(`${name} (pid ${pid})`, 100),
      // Without privileges perf counts user space only, where no switch happens.
      contextSwitches: Math.max(use.contextSwitches, perf?.contextSwitches ?? 0),
      cycles: perf?.cycles ?? null,
      instructions: perf?.instructions ?? null,
      cacheMisses: perf?.cacheMisses ?? null,
      blockRequests: null,
    };
    return { server, warnings };
  };
}

/** Starts measuring this machine's database server, if it has one, and returns the function that ends it. */
export async function watchHost(pid: number | false | undefined): Promise<() => Promise<HostReading>> {
  const candidates = pid === undefined ? await findServers() : pid === false ? [] : [pid];
  const [only] = candidates.length === 1 ? candidates : [];
  const stopServer = only === undefined ? null : await watchServer(only);
  const several = `This machine runs ${candidates.length} database servers, so none was measured. Choose one with --pid.`;
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return async () => ({
    ...((await stopServer?.()) ?? { server: null, warnings: candidates.length > 1 ? [several] : [] }),
    machine: oneLine(
      `${cpus()[0]?.model ?? "CPU"}, ${availableParallelism()} cores, ${memory}, ${type()} ${release()}`,
      200,
    ),
    mitigations: await readMitigations(),
    dynimize: await readDynimize(),
  });
}
