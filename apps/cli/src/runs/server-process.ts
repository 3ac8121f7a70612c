import { readdir, readFile } from "node:fs/promises";

const SERVER_NAMES = ["mysqld", "mariadbd"];
/** Linux reports CPU time in hundredths of a second on every architecture that MySQL runs on. */
const TICKS_PER_SECOND = 100;
const SAMPLE_EVERY_MS = 500;

export interface ProcessUse {
  cpuS: number | null;
  contextSwitches: number;
  readBytes: number | null;
  writtenBytes: number | null;
}

/** Empty for a process that has gone or is not ours to read. */
function procFile(path: string): Promise<string> {
  return readFile(`/proc/${path}`, "utf8").catch(() => "");
}

async function idsIn(folder: string): Promise<number[]> {
  return (await readdir(folder).catch(() => [])).map(Number).filter(Number.isInteger);
}

function field(text: string, name: string): number | null {
  const value = new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(text)?.[1];
  return value === undefined ? null : Number(value);
}

export async function processName(pid: number): Promise<string> {
  return (await procFile(`${pid}/comm`)).trim();
}

export async function findServers(): Promise<number[]> {
  const found: number[] = [];
  for (const pid of await idsIn("/proc")) if (SERVER_NAMES.includes(await processName(pid))) found.push(pid);
  return found;
}

async function readTotals(pid: number): Promise<Omit<ProcessUse, "contextSwitches">> {
  const [stat, io] = await Promise.all([procFile(`${pid}/stat`), procFile(`${pid}/io`)]);
  // The name in brackets may hold spaces. User and system time are the 12th and 13th fields after it.
  const [user, system] = stat
    .slice(stat.lastIndexOf(")") + 2)
    .split(" ")
    .slice(11, 13);
  return {
    cpuS: system === undefined ? null : (Number(user) + Number(system)) / TICKS_PER_SECOND,
    readBytes: field(io, "read_bytes"),
    writtenBytes: field(io, "write_bytes"),
  };
}

async function readSwitches(pid: number, byThread: Map<number, number>): Promise<Map<number, number>> {
  for (const thread of await idsIn(`/proc/${pid}/task`)) {
    const status = await procFile(`${pid}/task/${thread}/status`);
    const count = (field(status, "voluntary_ctxt_switches") ?? 0) + (field(status, "nonvoluntary_ctxt_switches") ?? 0);
    byThread.set(thread, Math.max(count, byThread.get(thread) ?? 0));
  }
  return byThread;
}

function increase(before: number | null, after: number | null): number | null {
  return before === null || after === null ? null : after - before;
}

/** Starts measuring a process, and returns the function that gives what it has used since. */
export async function watchProcess(pid: number, sampleThreads: boolean): Promise<() => Promise<ProcessUse>> {
  const [before, switchesBefore] = await Promise.all([readTotals(pid), readSwitches(pid, new Map())]);
  const switches = new Map<number, number>();
  // A thread takes its count with it when it ends, as those of the load's connections do.
  const sampling = sampleThreads ? setInterval(() => void readSwitches(pid, switches), SAMPLE_EVERY_MS) : undefined;
  return async () => {
    clearInterval(sampling);
    const [after] = await Promise.all([readTotals(pid), readSwitches(pid, switches)]);
    return {
      cpuS: increase(before.cpuS, after.cpuS),
      contextSwitches: [...switches].reduce(
        (sum, [id, count]) => sum + Math.max(0, count - (switchesBefore.get(id) ?? 0)),
        0,
      ),
      readBytes: increase(before.readBytes, after.readBytes),
      writtenBytes: increase(before.writtenBytes, after.writtenBytes),
    };
  };
}
