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
  /** A query's record fits in this one. */
  readonly #first = new Float64Array(BLOCK_SIZE);
  readonly #blocks = new Map<number, Float64Array>([[0, this.#first]]);
  #length = 0;

  static of(packed: Iterable<Uint8Array>): Tally {
    const tally = new Tally();
    tally.addAll(packed);
    return tally;
  }

  get(index: number): number {
    const block = index < BLOCK_SIZE ? this.#first : this.#blocks.get(index >> BLOCK_BITS);
    return block?.[index & (BLOCK_SIZE - 1)] ?? 0;
  }

  /** The sums from `start` on, until the tally next changes. Only for indexes within the first block. */
  view(start: number): Float64Array {
    return this.#first.subarray(start, Math.max(start, this.#length));
  }

  /** A copy of the sums from `start` to the last that is not zero. Only for indexes within the first block. */
  from(start: number): number[] {
    // Thousands of typed arrays, which live outside the heap, would bring on a full collection every few reads.
    const sums = new Array<number>(Math.max(0, this.#length - start));
    for (let place = 0; place < sums.length; place++) sums[place] = this.#first[start + place] as number;
    return sums;
  }

  add(index: number, value: number): void {
    const block = index < BLOCK_SIZE ? this.#first : this.#block(index >> BLOCK_BITS);
    const place = index & (BLOCK_SIZE - 1);
    block[place] = (block[place] ?? 0) + value;
    this.#length = Math.max(this.#length, index + 1);
  }

  addAll(packed: Iterable<Uint8Array>): void {
    for (const bytes of packed) this.addPacked(new ByteReader(bytes));
  }

  /** Every read spends most of its time here, so the usual entry, of one or two bytes, is decoded in place. */
  addPacked(reader: ByteReader, sign: 1 | -1 = 1): void {
    const { bytes } = reader;
    let { position } = reader;
    let index = -1;
    let blockEnd = BLOCK_SIZE;
    let block: Float64Array = this.#first;
    for (let head = bytes[position++] ?? END; head !== END; head = bytes[position++] ?? END) {
      let value = (head & ~VALUE_GOES_ON) >> 2;
      index += 1 + (head & LONG_SKIP);
      if ((head & LONG_SKIP) === LONG_SKIP) {
        reader.position = position;
        index += reader.uint();
        position = reader.position;
      }
      if (head >= VALUE_GOES_ON) {
        const next = bytes[position++] ?? 0;
        if (next < VALUE_GOES_ON) value += next * LOW_VALUES;
        else {
          reader.position = position - 1;
          value += reader.uint() * LOW_VALUES;
          position = reader.position;
        }
      }
      if (index >= blockEnd) {
        block = this.#block(index >> BLOCK_BITS);
        blockEnd = (index | (BLOCK_SIZE - 1)) + 1;
      }
      const place = index & (BLOCK_SIZE - 1);
      block[place] = (block[place] ?? 0) + sign * value;
    }
    reader.position = position;
    this.#length = Math.max(this.#length, index + 1);
  }

  /** Visits the sums that are not zero, in rising order of index. */
  forEach(visit: (value: number, index: number) => void): void {
    const blockNumbers = this.#length <= BLOCK_SIZE ? [0] : [...this.#blocks.keys()].sort((a, b) => a - b);
    for (const blockNumber of blockNumbers) {
      const block = this.#block(blockNumber);
      const start = blockNumber * BLOCK_SIZE;
      const size = Math.min(BLOCK_SIZE, this.#length - start);
      for (let place = 0; place < size; place++) {
        const value = block[place];
        if (value) visit(value, start + place);
      }
    }
  }

  /** Drops the zeros that taking away left at the end, and returns the length that remains. */
  trim(): number {
    while (this.#length > 0 && this.get(this.#length - 1) === 0) this.#length--;
    return this.#length;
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
