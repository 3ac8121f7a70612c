import { Command } from "commander";
import { dataDirOption } from "./options.ts";

export const backupCommand = new Command("backup")
  .description("write all settings and history to one file, also while Cachedeck runs")
  .argument("[file]", "default: cachedeck-TIME.backup")
  .addOption(dataDirOption())
  .option("--include-secret", "make the file enough to restore from, and to read every stored password")
  .action(async (file, options) => (await import("../operations/backup.ts")).backup(file, options));
