import { Command } from "commander";
import { folderPath, hostOption, portOption } from "./options.ts";

export const demoCommand = new Command("demo")
  .description("run the console with a sample fleet under live traffic, and a mail inbox")
  .option("--data-dir <folder>", "where to make the demo's own folder, which is deleted at the end", folderPath)
  .addOption(portOption())
  .addOption(hostOption())
  .action(async (options) => (await import("../demo/run.ts")).runDemo(options));
