// The `register` service of docker-compose.yml: connects that file's servers and prints the way in.
import { createSignInLink, ensureAdmin } from "@cachedeck/api/access/bootstrap";
import { Command } from "commander";
import { connectApi } from "../client/api.ts";
import { DEFAULT_URL, dataDirOption } from "../commands/options.ts";
import { openInstallation } from "../installation/open.ts";
import { withStore } from "../installation/store.ts";
import { runProgram } from "../run.ts";
import { say } from "../terminal.ts";
import { demoAdmin, registerClusters } from "./register.ts";

const program = new Command("register")
  .argument("<console-url>")
  .argument("<node...>", "ENGINE=URL")
  .addOption(dataDirOption())
  .action(async (consoleUrl: string, pairs: string[], { dataDir }) => {
    const nodes = pairs.map((pair) => {
      const [engine = "", url = ""] = pair.split(/=(.*)/);
      return { name: engine, engine, url };
    });
    const admin = demoAdmin();
    await using installation = await openInstallation({ dataDir, create: false, share: true });
    await withStore(installation, async ({ prisma }) => {
      await ensureAdmin(prisma, admin);
      await registerClusters(connectApi(consoleUrl, admin.token), [{ name: "shop", nodes }]);
      const link = await createSignInLink(prisma, process.env.CACHEDECK_URL || DEFAULT_URL, admin.email);
      say(`Sign in with this one-time link: ${link}`);
    });
  });
await runProgram(program);
