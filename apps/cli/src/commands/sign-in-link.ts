import { Command, Option } from "commander";
import { DEFAULT_URL, dataDirOption } from "./options.ts";

export const signInLinkCommand = new Command("sign-in-link")
  .description("print a one-time link that signs a person in, for when they are locked out")
  .argument("<email>")
  .addOption(dataDirOption())
  .addOption(new Option("--url <address>", "the console's address").env("CACHEDECK_URL").default(DEFAULT_URL))
  .action(async (email, options) => (await import("../operations/sign-in-link.ts")).signInLink(email, options));
