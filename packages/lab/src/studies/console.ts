import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { promisify } from "node:util";
import { startChild } from "../system/child.ts";
import { freePort, LOOPBACK } from "../system/ports.ts";

const ROOT = join(import.meta.dirname, "../../../..");
const DATA_DIR = ".data/studies";
const EMAIL = "studies@example.com";

/** The console that the runs go into, reached as a user reaches it. */
export interface Console extends AsyncDisposable {
  /** Runs `cachedeck ARGS`, and returns what it printed. */
  cachedeck(args: string[]): Promise<string>;
  /** How to look at the runs afterwards. */
  directions: string;
}

function clientOf(env: NodeJS.ProcessEnv): Console["cachedeck"] {
  return async (args) => {
    const main = join(ROOT, "apps/cli/src/main.ts");
    const { stdout } = await promisify(execFile)(process.execPath, [main, ...args], { env }).catch((failure) => {
      throw new Error(`cachedeck ${args.slice(0, 4).join(" ")} failed:\n${failure.stdout}${failure.stderr}`);
    });
    return stdout;
  };
}

/** The one that CACHEDECK_TOKEN is for, or else one of its own whose data stays in the clone. */
export async function openConsole(): Promise<Console> {
  if (process.env.CACHEDECK_TOKEN) {
    const cachedeck = clientOf(process.env);
    await cachedeck(["runs", "list", "--limit=1"]);
    return { cachedeck, directions: "The runs are on the Runs screen.", [Symbol.asyncDispose]: async () => {} };
  }
  const port = await freePort();
  const [url, token] = [`http://${LOOPBACK}:${port}`, randomBytes(24).toString("hex")];
  const inherited = Object.entries(process.env).filter(([name]) => !/^(CACHEDECK_|DATABASE_URL$)/.test(name));
  const env = Object.fromEntries(inherited) as NodeJS.ProcessEnv;
  const cachedeck = clientOf({ ...env, CACHEDECK_URL: url, CACHEDECK_TOKEN: token });
  const child = await startChild(
    process.execPath,
    ["bin/cachedeck.js", "start", `--port=${port}`, `--data-dir=${DATA_DIR}`],
    {
      cwd: ROOT,
      env: { ...env, CACHEDECK_ADMIN_EMAIL: EMAIL, CACHEDECK_ADMIN_TOKEN: token },
      probe: async () => {
        if (!(await fetch(`${url}/api/health`)).ok) throw new Error("The console is not up yet.");
      },
    },
  );
  return {
    cachedeck,
    directions: `To see the runs: npm start -- --data-dir ${DATA_DIR}\nand to sign in: npm run -s cachedeck -- sign-in-link ${EMAIL} --data-dir ${DATA_DIR}`,
    [Symbol.asyncDispose]: () => child.end("SIGTERM"),
  };
}
