import { join } from "node:path";
import { runProgram } from "../system/child.ts";
import { findOnPath } from "../system/search-path.ts";
import { cachedFolder, type OnProgress } from "./cache.ts";

const RATTLER_VERSION = "0.28.0";

// os._exit: every file is written by then, and it spares waiting for rattler's worker threads.
const RATTLER_SCRIPT = `
import asyncio, os, sys
from rattler import VirtualPackage, install, solve

async def main(prefix, spec):
    records = await solve(["conda-forge"], [spec], virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)

asyncio.run(main(*sys.argv[1:]))
os._exit(0)
`;

/** Installs one conda-forge package, such as `mailpit=1.30.1`, and returns the folder that holds its programs. */
export async function installFromConda(spec: string, onProgress?: OnProgress): Promise<string> {
  const prefix = await cachedFolder(spec.replace("=", "-"), async (folder) => {
    onProgress?.(`Downloading ${spec.replace("=", " ")} from conda-forge (first run only)`);
    const micromamba = findOnPath("micromamba");
    if (micromamba) {
      await runProgram(micromamba, ["create", "-qy", "-p", folder, "--override-channels", "-c", "conda-forge", spec]);
    } else {
      await runProgram(await rattlerPython(), ["-c", RATTLER_SCRIPT, folder, spec]);
    }
  });
  return join(prefix, "bin");
}

/** micromamba is in neither npm nor PyPI, so without it the conda project's own Python library installs packages. */
async function rattlerPython(): Promise<string> {
  const venv = await cachedFolder(`py-rattler-${RATTLER_VERSION}`, async (folder) => {
    await runProgram("python3", ["-m", "venv", folder]).catch((cause: unknown) => {
      throw new Error("Downloading servers needs micromamba, or Python 3 with its venv module, on PATH.", { cause });
    });
    await runProgram(join(folder, "bin", "pip"), [
      "install",
      "--disable-pip-version-check",
      `py-rattler==${RATTLER_VERSION}`,
    ]);
  });
  return join(venv, "bin", "python");
}
