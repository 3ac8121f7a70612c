import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Also looks in /usr/sbin, where distributions put servers and which an ordinary user's PATH lacks. */
export function findOnPath(name: string): string | undefined {
  return [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"]
    .filter((folder) => folder !== "")
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}
