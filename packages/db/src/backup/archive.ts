import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { z } from "zod";

// A backup is a gzip stream of frames, each a 32-bit length and that many bytes: the header as JSON, then each
// table's rows as COPY text, ended by an empty frame.
const LENGTH_BYTES = 4;
const LONGEST_FRAME_BYTES = 2 ** 28;

export const FORMAT = "cachedeck-backup-1";

const relation = z.object({ schema: z.enum(["public", "history"]), name: z.string() });
const table = relation.extend({
  /** Empty for a partitioned table, whose rows are in its partitions. */
  columns: z.array(z.string()),
  partitionKey: z.string().nullable(),
  partitionOf: relation.extend({ bounds: z.string(), options: z.array(z.string()).nullable() }).nullable(),
});

export const header = z.object({
  format: z.literal(FORMAT),
  createdAt: z.string(),
  migrations: z.array(z.object({ name: z.string(), checksum: z.string() })),
  /** Parents come before their partitions. */
  tables: z.array(table),
  sequences: z.array(relation.extend({ lastValue: z.string() })),
  secret: z.string().optional(),
});

export type Relation = z.infer<typeof relation>;
export type Table = z.infer<typeof table>;
export type Header = z.infer<typeof header>;

export function damaged(path: string): Error {
  return new Error(`${path} is not a Cachedeck backup, or is damaged or cut short. Nothing was changed.`);
}

export async function writeFrames(path: string, frames: AsyncIterable<Buffer>): Promise<void> {
  async function* encode(): AsyncGenerator<Buffer> {
    for await (const frame of frames) {
      const length = Buffer.alloc(LENGTH_BYTES);
      length.writeUInt32BE(frame.length);
      yield Buffer.concat([length, frame]);
    }
  }
  await pipeline(encode, createGzip({ level: 1 }), createWriteStream(path, { flags: "wx", mode: 0o600, flush: true }));
}

/** The checksum is at the end of the file, so nothing read is proven until the last frame has been. */
export async function* readFrames(path: string): AsyncGenerator<Buffer, undefined> {
  const bytes = createGunzip();
  // A failure of either stream also ends the loop below, with the same error.
  pipeline(createReadStream(path), bytes).catch(() => {});
  let pending = Buffer.alloc(0);
  try {
    for await (const chunk of bytes) {
      pending = Buffer.concat([pending, chunk]);
      while (pending.length >= LENGTH_BYTES) {
        const end = LENGTH_BYTES + pending.readUInt32BE();
        if (end > LONGEST_FRAME_BYTES) throw damaged(path);
        if (end > pending.length) break;
        yield pending.subarray(LENGTH_BYTES, end);
        pending = pending.subarray(end);
      }
    }
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code?.startsWith("Z_") ? damaged(path) : error;
  }
}
