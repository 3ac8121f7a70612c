import { Command } from "commander";
import { dataDirOption } from "./options.ts";

export const rotateSecretCommand = new Command("rotate-secret")
  .description("encrypt stored passwords with a new secret: a generated one, or CACHEDECK_NEW_SECRET")
  .addOption(dataDirOption())
  .action(async (options) => (await import("../operations/rotate-secret.ts")).rotateSecret(options));
