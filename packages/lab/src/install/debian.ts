import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { runProgram } from "../system/child.ts";
import { findOnPath } from "../system/search-path.ts";
import { cachedFolder, type OnProgress } from "./cache.ts";

export interface DebianProgram {
  packages: string[];
  /** Where the packages put it, such as `usr/sbin/mariadbd`. */
  file: string;
}

/**
 * For programs that conda-forge lacks: unpacks the distribution's packages, and the libraries that this machine is
 * missing, into the user's cache. It needs no root and changes nothing on the system. Returns a launcher's path.
 */
export async function unpackFromDebian(name: string, program: DebianProgram, onProgress?: OnProgress): Promise<string> {
  const root = await cachedFolder(name, async (folder) => {
    if (!findOnPath("apt-get")) throw new Error(`${name} is not on PATH. Install it with your package manager.`);
    onProgress?.(`Downloading ${program.packages[0]} from the system's package source (first run only)`);
    const apt = join(folder, "apt");
    await mkdir(join(apt, "lists", "partial"), { recursive: true });
    await mkdir(join(apt, "archives", "partial"), { recursive: true });
    const options = [`Dir::State::Lists=${apt}/lists`, `Dir::Cache=${apt}`, "Debug::NoLocking=1"].flatMap((option) => [
      "-o",
      option,
    ]);
    await runProgram("apt-get", [...options, "update"]);
    await runProgram("apt-get", [
      ...options,
      ...["install", "--download-only", "--reinstall", "--no-install-recommends", "--yes"],
      ...program.packages,
    ]);
    const archives = (await readdir(join(apt, "archives"))).filter((file) => file.endsWith(".deb"));
    for (const archive of archives) await runProgram("dpkg-deb", ["-x", join(apt, "archives", archive), folder]);
    await rm(apt, { recursive: true });
    await writeFile(join(folder, name), launcher(program.file), { mode: 0o755 });
  });
  return join(root, name);
}

function launcher(file: string): string {
  return `#!/bin/sh
root=$(dirname "$0")
export LD_LIBRARY_PATH="$root/usr/lib/$(uname -m)-linux-gnu:$root/lib/$(uname -m)-linux-gnu"
export MARIADB_PLUGIN_DIR="$root/usr/lib/$(uname -m)-linux-gnu/libmariadb3/plugin"
export LUA_PATH="$root/usr/share/sysbench/?.lua"
exec "$root/${file}" "$@"
`;
}
