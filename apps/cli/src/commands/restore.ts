import { Command } from "commander";
import { dataDirOption } from "./options.ts";

export const restoreCommand = new Command("restore")
  .description("load a backup into the embedded store, or into DATABASE_URL")
  .argument("<file>")
  .addOption(dataDirOption())
  .option("--secret-file <file>", "the secret of the installation that was backed up, if it is not this one's")
  .option("--ignore-secret", "restore although the stored passwords cannot be decrypted")
  .option("--replace", "overwrite the data that is there")
  .action(async (file, options) => (await import("../operations/backup.ts")).restore(file, options));
