import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { startChild } from "./child.ts";

test("a server and its folder are gone after their parent is killed outright", async () => {
  const script = `
    import { startMailpit } from "${new URL("../servers/mailpit.ts", import.meta.url)}";
    import { createScratch } from "${new URL("./child.ts", import.meta.url)}";
    console.log(JSON.stringify({ url: (await startMailpit()).webUrl, folder: (await createScratch("test")).path }));`;
  const parent = spawn(process.execPath, ["--input-type=module", "-e", script], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const { url, folder } = JSON.parse(String(await once(parent.stdout, "data")));
  const state = async () => ({ answers: await fetch(url).then(Boolean, () => false), exists: existsSync(folder) });
  expect(await state()).toEqual({ answers: true, exists: true });
  parent.kill("SIGKILL");
  await expect.poll(state).toEqual({ answers: false, exists: false });
});

test("a server that exits while starting is reported with its last output", async () => {
  const probe = () => Promise.reject(new Error("not yet"));
  await expect(startChild("sh", ["-c", "echo port is taken >&2"], { cwd: ".", probe })).rejects.toThrow(
    "port is taken",
  );
});
