import { writeFileSync } from "node:fs";
import { Command } from "commander";
import { apiFromEnvironment } from "../client/connect.ts";
import { sayJson } from "../terminal.ts";
import { clusterOption, jsonOption } from "./options.ts";

export const exportCommand = new Command("export")
  .description("write clusters, caches and alert rules as YAML, with no secrets")
  .argument("[file]", "default: standard output")
  .addOption(clusterOption())
  .addOption(jsonOption())
  .action(async (file, { cluster, json }) => {
    const { yaml } = await apiFromEnvironment()<{ yaml: string }>("GET", "/manifest", { cluster });
    if (file !== undefined && file !== "-") writeFileSync(file, yaml);
    else if (json) sayJson({ yaml });
    else process.stdout.write(yaml);
  });
