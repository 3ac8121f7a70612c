import { ByteReader, type ByteWriter } from "./bytes.ts";

const BLOCK_BITS = 9;
const BLOCK_SIZE = 1 << BLOCK_BITS;

/*
 * Packed, each non-zero entry starts with one byte: 2 bits for the indexes skipped since the entry before, the value's
 * lowest 5 bits, and 1 bit for whether the value goes on. A longer skip and the rest of the value follow as varints.
 * No entry starts with a zero byte, so that ends the list.
 */
const LONG_SKIP = 3;
const LOW_VALUES = 32;
const VALUE_GOES_ON = 0x80;
const END = 0;

/** Writes entries, which must come in rising order of index, in the packed form. */
export class EntryWriter {
  readonly #bytes: ByteWriter;
  #nextIndex = 0;

  constructor(bytes: ByteWriter) {
    this.#bytes = bytes;
  }

  /** Takes a whole number. Anything below 1 is left out. */
  put(index: number, value: number): void {
    if (!(value >= 1)) return;
    const skip = index - this.#nextIndex;
    const high = Math.floor(value / LOW_VALUES);
    this.#bytes.byte(Math.min(skip, LONG_SKIP) | ((value % LOW_VALUES) << 2) | (high > 0 ? VALUE_GOES_ON : 0));
    if (skip >= LONG_SKIP) this.#bytes.uint(skip - LONG_SKIP);
    if (high > 0) this.#bytes.uint(high);
    this.#nextIndex = index + 1;
  }

  end(): void {
    this.#bytes.byte(END);
  }
}

export function skipEntries(reader: ByteReader): void {
  for (let head = reader.byte(); head !== END; head = reader.byte()) {
    if ((head & LONG_SKIP) === LONG_SKIP) reader.uint();
    if (head >= VALUE_GOES_ON) reader.uint();
  }
}

/** Sums by index, most of them zero. Everything that history stores is one of these, packed. */
export class Tally {
  readonly #blocks = new Map<number, Float64Array>();
  #length = 0;

  static of(packed: Iterable<Uint8Array>): Tally {
    const tally = new Tally();
    tally.addAll(packed);
    return tally;
  }

  get(index: number): number {
    return this.#blocks.get(index >> BLOCK_BITS)?.[index % BLOCK_SIZE] ?? 0;
  }

  /** The sums from `start` to the last that is not zero. Only for tallies whose indexes stay within one block. */
  from(start: number): number[] {
    const block = this.#block(0);
    const values: number[] = [];
    for (let index = start; index < this.#length; index++) values.push(block[index] ?? 0);
    return values;
  }

  add(index: number, value: number): void {
    const block = this.#block(index >> BLOCK_BITS);
    block[index % BLOCK_SIZE] = (block[index % BLOCK_SIZE] ?? 0) + value;
    this.#length = Math.max(this.#length, index + 1);
  }

  addAll(packed: Iterable<Uint8Array>): void {
    for (const bytes of packed) this.addPacked(new ByteReader(bytes));
  }

  addPacked(reader: ByteReader): void {
    let index = -1;
    let blockNumber = 0;
    let block = this.#block(blockNumber);
    for (let head = reader.byte(); head !== END; head = reader.byte()) {
      const skip = head & LONG_SKIP;
      index += 1 + (skip === LONG_SKIP ? skip + reader.uint() : skip);
      const low = (head & ~VALUE_GOES_ON) >> 2;
      if (index >> BLOCK_BITS !== blockNumber) {
        blockNumber = index >> BLOCK_BITS;
        block = this.#block(blockNumber);
      }
      const place = index & (BLOCK_SIZE - 1);
      block[place] = (block[place] ?? 0) + (head >= VALUE_GOES_ON ? low + reader.uint() * LOW_VALUES : low);
    }
    this.#length = Math.max(this.#length, index + 1);
  }

  /** Visits the sums that are not zero, in rising order of index. */
  forEach(visit: (value: number, index: number) => void): void {
    for (const blockNumber of [...this.#blocks.keys()].sort((a, b) => a - b)) {
      const block = this.#block(blockNumber);
      const start = blockNumber * BLOCK_SIZE;
      const size = Math.min(BLOCK_SIZE, this.#length - start);
      for (let place = 0; place < size; place++) {
        const value = block[place];
        if (value) visit(value, start + place);
      }
    }
  }

  clear(): void {
    for (const block of this.#blocks.values()) block.fill(0, 0, this.#length);
    this.#length = 0;
  }

  packInto(bytes: ByteWriter): void {
    const entries = new EntryWriter(bytes);
    this.forEach((value, index) => {
      entries.put(index, value);
    });
    entries.end();
  }

  #block(blockNumber: number): Float64Array {
    let block = this.#blocks.get(blockNumber);
    if (!block) {
      block = new Float64Array(BLOCK_SIZE);
      this.#blocks.set(blockNumber, block);
    }
    return block;
  }
}
