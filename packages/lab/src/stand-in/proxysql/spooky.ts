// SpookyHash V2, Bob Jenkins's public-domain algorithm, with which ProxySQL hashes a digest's text.

const FILLER = 0xdeadbeefdeadbeefn;
const MASK = 2n ** 64n - 1n;
const BLOCK_BYTES = 96;

const SHORT_MIX = [50, 52, 30, 41, 54, 48, 38, 37, 62, 34, 5, 36];
const SHORT_END = [15, 52, 26, 51, 28, 9, 47, 54, 32, 25, 63];
const LONG_MIX = [11, 32, 43, 31, 17, 28, 39, 57, 55, 54, 22, 46];
const LONG_END = [44, 15, 34, 21, 38, 33, 10, 13, 38, 53, 42, 54];

/** A ring of 64-bit words: an index past the end wraps round. */
class Words {
  readonly #words: BigUint64Array;

  constructor(words: bigint[]) {
    this.#words = BigUint64Array.from(words);
  }

  at(index: number): bigint {
    return this.#words[index % this.#words.length] as bigint;
  }

  add(index: number, value: bigint): void {
    this.#words[index % this.#words.length] = this.at(index) + value;
  }

  xor(index: number, other: number): void {
    this.#words[index % this.#words.length] = this.at(index) ^ this.at(other);
  }

  rotate(index: number, bits: number): void {
    const word = this.at(index);
    this.#words[index % this.#words.length] = ((word << BigInt(bits)) & MASK) | (word >> BigInt(64 - bits));
  }
}

/** The 64-bit hash with seed 0. */
export function spookyHash(message: Buffer): bigint {
  const padded = Buffer.concat([message, Buffer.alloc(BLOCK_BYTES)]);
  return (message.length < 2 * BLOCK_BYTES ? hashShort : hashLong)(padded, message.length);
}

function hashShort(bytes: Buffer, length: number): bigint {
  const state = new Words([0n, 0n, FILLER, FILLER]);
  const absorb = (index: number, at: number): void => {
    state.add(index, bytes.readBigUInt64LE(at));
    state.add(index + 1, bytes.readBigUInt64LE(at + 8));
  };
  let at = 0;
  for (; at + 16 <= length; at += 16) {
    absorb(at % 32 === 0 ? 2 : 0, at);
    if (at % 32 !== 0) continue;
    for (const [step, bits] of SHORT_MIX.entries()) {
      state.rotate(step + 2, bits);
      state.add(step + 2, state.at(step + 3));
      state.xor(step, step + 2);
    }
  }
  state.add(3, BigInt(length) << 56n);
  if (at < length) absorb(2, at);
  else for (const index of [2, 3]) state.add(index, FILLER);
  for (const [step, bits] of SHORT_END.entries()) {
    state.xor(step + 3, step + 2);
    state.rotate(step + 2, bits);
    state.add(step + 3, state.at(step + 2));
  }
  return state.at(0);
}

function hashLong(bytes: Buffer, length: number): bigint {
  const state = new Words(LONG_MIX.map((_, index) => (index % 3 === 2 ? FILLER : 0n)));
  let at = 0;
  for (; at + BLOCK_BYTES <= length; at += BLOCK_BYTES) {
    for (const [step, bits] of LONG_MIX.entries()) {
      state.add(step, bytes.readBigUInt64LE(at + 8 * step));
      state.xor(step + 2, step + 10);
      state.xor(step + 11, step);
      state.rotate(step, bits);
      state.add(step + 11, state.at(step + 1));
    }
  }
  bytes[at + BLOCK_BYTES - 1] = length - at;
  for (const step of LONG_END.keys()) state.add(step, bytes.readBigUInt64LE(at + 8 * step));
  for (let round = 0; round < 3; round++) {
    for (const [step, bits] of LONG_END.entries()) {
      state.add(step + 11, state.at(step + 1));
      state.xor(step + 2, step + 11);
      state.rotate(step + 1, bits);
    }
  }
  return state.at(0);
}
