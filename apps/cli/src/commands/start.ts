import { Command, Option } from "commander";
import { dataDirOption, hostOption, portOption } from "./options.ts";

export const startCommand = new Command("start")
  .description("run the console, with embedded PostgreSQL unless DATABASE_URL is set")
  .addOption(dataDirOption())
  .addOption(portOption())
  .addOption(hostOption())
  .addOption(new Option("--only <service>", "run one of the two services").choices(["web", "control"]))
  .action(async (options) => (await import("../launcher/start.ts")).runStart(options));
