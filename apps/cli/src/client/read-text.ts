import { createReadStream } from "node:fs";
import { size } from "@cachedeck/core/words";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** A file, or standard input for "-", in UTF-8 or the encoding that its byte order mark names. */
export async function readText(file: string, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
    bytes += chunk.length;
    if (bytes > maxBytes)
      throw new Error(`${file === "-" ? "The input" : file} is too large: the limit is ${size(maxBytes)}.`);
    chunks.push(chunk);
  }
  return legacyHookDecode(Buffer.concat(chunks));
}
