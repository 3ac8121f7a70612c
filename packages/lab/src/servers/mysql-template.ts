import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { cachedFolder, type OnProgress } from "../install/cache.ts";
import { runProgram } from "../system/child.ts";
import { programPath } from "./programs.ts";

export type Flavour = "8.0" | "8.4" | "9" | "mariadb";

export interface MysqlInstallation {
  program: string;
  /** Options that suit a throwaway server: small, quick to start and careless about power cuts. */
  args: string[];
  /** An initialised data folder to copy. Its root@localhost has no password. */
  template: string;
}

const COMMON_ARGS = [
  "--no-defaults",
  ...(process.getuid?.() === 0 ? ["--user=root"] : []),
  "--innodb-buffer-pool-size=64M",
  "--innodb-log-buffer-size=4M",
  "--innodb-doublewrite=0",
  "--innodb-flush-log-at-trx-commit=2",
  "--innodb-use-native-aio=0",
  "--character-set-server=utf8mb4",
];

export function installMysql(flavour: Flavour, onProgress?: OnProgress): Promise<MysqlInstallation> {
  return flavour === "mariadb" ? installMariadb(onProgress) : installOracleMysql(flavour, onProgress);
}

async function installOracleMysql(flavour: "8.0" | "8.4" | "9", onProgress?: OnProgress): Promise<MysqlInstallation> {
  const program = await programPath(`mysqld-${flavour}`, onProgress);
  const args = [
    ...COMMON_ARGS,
    "--innodb-redo-log-capacity=16M",
    "--innodb-flush-method=nosync",
    "--secure-file-priv=NULL",
    "--skip-log-bin",
    "--loose-mysqlx=OFF",
  ];
  const template = await cachedFolder(`mysql-data-${flavour}`, async (folder) => {
    onProgress?.(`Initialising MySQL ${flavour} (first run only)`);
    await runProgram(program, [...args, "--initialize-insecure", `--datadir=${folder}`]);
    // Each copy then makes up its own server_uuid.
    await rm(join(folder, "auto.cnf"));
  });
  return { program, args, template };
}

async function installMariadb(onProgress?: OnProgress): Promise<MysqlInstallation> {
  const program = await programPath("mariadbd", onProgress);
  const folder = dirname(await realpath(program));
  const base = existsSync(join(folder, "usr")) ? join(folder, "usr") : dirname(folder);
  const share = join(base, "share", existsSync(join(base, "share", "mariadb", "english")) ? "mariadb" : "mysql");
  const args = [...COMMON_ARGS, `--basedir=${base}`, `--lc-messages-dir=${share}`, "--innodb-log-file-size=16M"];
  const version = /Ver (\d+\.\d+\.\d+)/.exec(await runProgram(program, ["--version"]))?.[1];

  // What mariadb-install-db does, without the client tools that the script needs and the server package lacks.
  const template = await cachedFolder(`mariadb-data-${version}`, async (data) => {
    onProgress?.(`Initialising MariaDB ${version} (first run only)`);
    const files = await readdir(share);
    const scripts = ["_system_tables.sql", "_performance_tables.sql", "_system_tables_data.sql"].flatMap((ending) =>
      files.filter((file) => file.endsWith(ending)).map((file) => readFile(join(share, file), "utf8")),
    );
    const script = join(data, "bootstrap.sql");
    await mkdir(data, { mode: 0o700 });
    await writeFile(
      script,
      ["CREATE DATABASE IF NOT EXISTS mysql;", "USE mysql;", ...(await Promise.all(scripts))].join("\n"),
    );
    await runProgram("sh", ["-c", 'exec "$@" < "$0"', script, program, ...args, "--bootstrap", `--datadir=${data}`]);
    await rm(script);
  });
  return { program, args: [...args, "--performance-schema=ON"], template };
}
