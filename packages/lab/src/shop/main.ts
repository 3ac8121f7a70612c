import { parseArgs } from "node:util";
import { runSql } from "../servers/client.ts";
import { waitFor } from "../system/wait.ts";
import { loadShop } from "./load.ts";
import { startTraffic } from "./traffic.ts";

const USAGE = `Sends the sample shop's traffic to servers that are already running.

  --url mysql://host:port         Where to send it. Repeat to spread it over several proxies.
  --mobile-url mysql://host:port  Where to send the mobile account's prepared statements instead.
  --root-url mysql://root:pw@host:port  Load the shop there first, unless it is loaded already.
  --qps 150  --seed 1  --limit CALLS`;

const { values } = parseArgs({
  options: {
    url: { type: "string", multiple: true },
    "mobile-url": { type: "string", multiple: true },
    "root-url": { type: "string" },
    qps: { type: "string", default: "150" },
    seed: { type: "string", default: "1" },
    limit: { type: "string", default: "Infinity" },
  },
});
if (values.url === undefined) {
  console.error(USAGE);
  process.exit(2);
}

const rootUrl = values["root-url"];
if (rootUrl !== undefined) {
  await waitFor("MySQL", () => runSql(rootUrl), { timeoutMs: 300_000 });
  await loadShop({ rootUrl });
}

const traffic = startTraffic({
  urls: values.url,
  urlsByAccount: { mobile: values["mobile-url"] },
  qps: Number(values.qps),
  seed: Number(values.seed),
  limit: Number(values.limit),
});
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, traffic.stop);

function report(): void {
  const { calls, errors, lastError } = traffic.tally();
  console.log(`${calls} calls, ${errors} errors${lastError ? ` (last: ${lastError})` : ""}`);
}

setInterval(report, 60_000).unref();
await traffic.finished;
report();
