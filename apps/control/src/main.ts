import { pino } from "pino";
import { runControl } from "./control.ts";

const log = pino({
  name: "control",
  // Drivers hang the statement, its values and even their connection on an error. None of that belongs in a log.
  serializers: { err: (error: Error) => ({ type: error.name, message: error.message, stack: error.stack }) },
});
const stopping = new AbortController();
for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => stopping.abort());

try {
  await runControl(process.env, log, stopping.signal);
  process.exit(0);
} catch (err) {
  log.fatal({ err }, "the control service cannot run");
  process.exit(1);
}
