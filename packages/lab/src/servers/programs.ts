import { join } from "node:path";
import type { OnProgress } from "../install/cache.ts";
import { installFromConda } from "../install/conda.ts";
import { type DebianProgram, unpackFromDebian } from "../install/debian.ts";
import { findOnPath } from "../system/search-path.ts";

type Source = { conda: string; file: string } | DebianProgram;

const SOURCES = {
  "mysqld-8.0": { conda: "mysql-server=8.0.33", file: "mysqld" },
  "mysqld-8.4": { conda: "mysql-server=8.4.2", file: "mysqld" },
  "mysqld-9": { conda: "mysql-server=9.6.0", file: "mysqld" },
  mailpit: { conda: "mailpit=1.30.1", file: "mailpit" },
  promtool: { packages: ["prometheus"], file: "usr/bin/promtool" },
  mariadbd: { packages: ["mariadb-server-core"], file: "usr/sbin/mariadbd" },
  sysbench: { packages: ["sysbench", "libmariadb3"], file: "usr/bin/sysbench" },
} satisfies Record<string, Source>;

/** The path of a program, which is downloaded into the user's cache the first time. */
export async function programPath(name: keyof typeof SOURCES, onProgress?: OnProgress): Promise<string> {
  const source: Source = SOURCES[name];
  if ("conda" in source) return join(await installFromConda(source.conda, onProgress), source.file);
  return findOnPath(name) ?? unpackFromDebian(name, source, onProgress);
}
