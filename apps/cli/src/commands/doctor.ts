import { Command } from "commander";
import { dataDirOption, hostOption, jsonOption, portOption } from "./options.ts";

export const doctorCommand = new Command("doctor")
  .description("check the settings, the port, the store, mail and each node's grants")
  .addOption(dataDirOption())
  .addOption(portOption())
  .addOption(hostOption())
  .addOption(jsonOption())
  .action(async (options) => (await import("../doctor/run.ts")).doctor(options));
