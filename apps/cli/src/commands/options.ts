import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { InvalidArgumentError, Option } from "commander";

const DEFAULT_HOST = "127.0.0.1";
const DEFAULT_PORT = 3000;
export const DEFAULT_URL = `http://${DEFAULT_HOST}:${DEFAULT_PORT}`;

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

function notBlank(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It cannot be empty.");
  return text;
}

export function folderPath(text: string): string {
  return resolve(notBlank(text));
}

export function dataDirOption(): Option {
  return new Option("--data-dir <folder>", "holds the embedded store and the generated secret")
    .env("CACHEDECK_DATA_DIR")
    .argParser(folderPath)
    .default(join(process.env.XDG_DATA_HOME || join(homedir(), ".local/share"), "cachedeck"));
}

export function portOption(): Option {
  return new Option("--port <port>", "the console's port; 0 takes a free one")
    .env("CACHEDECK_HTTP_PORT")
    .argParser(wholeNumber(0, 65_535))
    .default(DEFAULT_PORT);
}

export function hostOption(): Option {
  return new Option("--host <address>", "the address to listen on")
    .env("CACHEDECK_HTTP_HOST")
    .argParser(notBlank)
    .default(DEFAULT_HOST);
}

export function clusterOption(): Option {
  return new Option("--cluster <name>", "only this cluster").argParser(notBlank);
}

export function jsonOption(): Option {
  return new Option("--json", "print JSON, for scripts");
}
