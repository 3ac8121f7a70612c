import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";

const BUILT_COMMAND = [process.execPath, join(import.meta.dirname, "../../../../bin/cachedeck.js")];
const OWN_SETTINGS = /^(CACHEDECK_|SMTP_|DATABASE_URL$)/;

export interface CommandOptions {
  /** Added to this process's environment, from which Cachedeck's own settings are taken out. */
  env?: Record<string, string | undefined>;
  /** The program and its first arguments. Default: this clone's build. */
  command?: string[];
  cwd?: string;
  uid?: number;
}

export interface Finished {
  status: number;
  stdout: string;
  stderr: string;
}

export interface Running extends AsyncDisposable {
  pid: number;
  /** Everything printed so far, on both streams. */
  output(): string;
  /** Resolves with the first group of the first match in the output. Rejects if the command ends first. */
  waitFor(pattern: RegExp): Promise<string>;
  /** Resolves with the exit status. */
  stop(signal?: NodeJS.Signals): Promise<number | null>;
}

function invocation(
  args: string[],
  { env, command = BUILT_COMMAND, cwd, uid }: CommandOptions,
): Parameters<typeof spawn> {
  // Playwright sets FORCE_COLOR, and beside a person's NO_COLOR that makes Node print a warning.
  const { FORCE_COLOR, ...inherited } = process.env;
  for (const name of Object.keys(inherited)) if (OWN_SETTINGS.test(name)) delete inherited[name];
  const [program = "", ...first] = command;
  return [program, [...first, ...args], { cwd, uid, gid: uid, env: { ...inherited, ...env } }];
}

/** Runs `cachedeck ARGS` to its end. */
export function runCachedeck(args: string[], options: CommandOptions = {}): Promise<Finished> {
  return new Promise((resolve) => {
    const child = execFile(...invocation(args, options), (_error, stdout, stderr) =>
      resolve({ status: child.exitCode ?? -1, stdout: String(stdout), stderr: String(stderr) }),
    );
  });
}

/** Starts `cachedeck ARGS` and leaves it running. */
export function spawnCachedeck(args: string[], options: CommandOptions = {}): Running {
  const [program, allArgs, settings] = invocation(args, options);
  // The IPC channel stops it should this process be killed.
  const child = spawn(program, allArgs, { ...settings, stdio: ["ignore", "pipe", "pipe", "ipc"] });
  const exited = once(child, "exit");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on("data", (chunk) => {
      output += chunk;
      child.emit("output");
    });
  }

  async function stop(signal: NodeJS.Signals = "SIGINT"): Promise<number | null> {
    child.kill(signal);
    return (await exited)[0];
  }
  return {
    pid: child.pid as number,
    output: () => output,
    async waitFor(pattern: RegExp): Promise<string> {
      while (!pattern.test(output)) {
        if (child.exitCode !== null || child.signalCode) throw new Error(`No ${pattern} in its output:\n${output}`);
        await Promise.race([once(child, "output"), exited]);
      }
      return pattern.exec(output)?.[1] ?? "";
    },
    stop,
    async [Symbol.asyncDispose](): Promise<void> {
      await stop();
    },
  };
}

export const ADMIN = {
  email: "admin@example.com",
  password: "a test password",
  token: "a-token-for-tests-only-0123456789",
};
export const ADMIN_SETTINGS = {
  CACHEDECK_ADMIN_EMAIL: ADMIN.email,
  CACHEDECK_ADMIN_PASSWORD: ADMIN.password,
  CACHEDECK_ADMIN_TOKEN: ADMIN.token,
};

/** `cachedeck start`, once it is ready. On a free port unless `args` names one. */
export async function startCachedeck(args: string[], options: CommandOptions = {}): Promise<Running & { url: string }> {
  const running = spawnCachedeck(["start", "--port", "0", ...args], options);
  return { ...running, url: await running.waitFor(/is running at (\S+)\. /) };
}
