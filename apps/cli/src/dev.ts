import { join } from "node:path";
import { Command } from "commander";
import { folderPath, hostOption, portOption } from "./commands/options.ts";
import { runDemo } from "./demo/run.ts";
import type { Programs } from "./launcher/launch.ts";
import { runStart } from "./launcher/start.ts";
import { runProgram } from "./run.ts";

const ROOT = join(import.meta.dirname, "../../..");

const program = new Command("npm run dev --")
  .description("run the console from source: `next dev`, and a control service that restarts when it exits")
  .option("--demo", "with the sample fleet")
  .option("--data-dir <folder>", "default: .data; --demo keeps nothing", folderPath)
  .addOption(portOption())
  .addOption(hostOption())
  .action((options) => {
    const programs: Programs = {
      web: {
        args: [join(ROOT, "node_modules/.bin/next"), "dev", "--hostname", options.host],
        cwd: join(ROOT, "apps/web"),
        plainErrors: true,
      },
      control: { args: [join(ROOT, "apps/control/src/main.ts")] },
    };
    return options.demo ? runDemo(options, programs) : runStart({ dataDir: join(ROOT, ".data"), ...options }, programs);
  });
await runProgram(program);
