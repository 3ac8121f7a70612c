import { ByteReader, ByteWriter } from "./bytes.ts";
import { skipEntries, Tally } from "./tally.ts";

/** Records back to back in rising order of key. Each is its key and a packed tally, so any run of them is valid too. */
export type Records = Uint8Array;

/** Records to add, or to take away from others that hold them. */
export type Term = Records | { less: Records };

/** `tally` is reused for the next key: read it, do not keep it. */
export type RecordVisitor = (key: number, tally: Tally) => void;

interface Cursor {
  reader: ByteReader;
  key: number;
  sign: 1 | -1;
}

const NO_KEY = 2 ** 31 - 1;

function nextKey(reader: ByteReader): number {
  return reader.isDone ? NO_KEY : reader.uint();
}

/** Visits each key once, in rising order, with its sum over all of `lists`. A key that is all taken away is left out. */
export function sumRecords(lists: readonly Term[], visit: RecordVisitor, tally: Tally = new Tally()): void {
  const cursors = lists.map((list): Cursor => {
    const reader = new ByteReader("less" in list ? list.less : list);
    return { reader, key: nextKey(reader), sign: "less" in list ? -1 : 1 };
  });
  let key = cursors.reduce((lowest, cursor) => Math.min(lowest, cursor.key), NO_KEY);
  while (key !== NO_KEY) {
    let following = NO_KEY;
    let isReduced = false;
    tally.clear();
    for (const cursor of cursors) {
      if (cursor.key === key) {
        tally.addPacked(cursor.reader, cursor.sign);
        isReduced ||= cursor.sign < 0;
        cursor.key = nextKey(cursor.reader);
      }
      if (cursor.key < following) following = cursor.key;
    }
    if (!isReduced || tally.trim() > 0) visit(key, tally);
    key = following;
  }
}

/** Builds records from what `produce` puts, which must come in rising order of key. */
export function packRecords(produce: (put: RecordVisitor) => void): Records {
  const bytes = new ByteWriter();
  produce((key, tally) => {
    bytes.uint(key);
    tally.packInto(bytes);
  });
  return bytes.finish();
}

export function mergeRecords(lists: readonly Records[]): Records {
  const [first, second] = lists;
  return first && !second ? first : packRecords((put) => sumRecords(lists, put));
}

/** Visits the place of each record without adding it up. */
export function locateRecords(records: Records, visit: (key: number, start: number, end: number) => void): void {
  const reader = new ByteReader(records);
  while (!reader.isDone) {
    const start = reader.position;
    const key = reader.uint();
    skipEntries(reader);
    visit(key, start, reader.position);
  }
}

export function selectRecords(records: Records, keys: ReadonlySet<number>): Records {
  const bytes = new ByteWriter();
  locateRecords(records, (key, start, end) => {
    if (keys.has(key)) for (const byte of records.subarray(start, end)) bytes.byte(byte);
  });
  return bytes.finish();
}
