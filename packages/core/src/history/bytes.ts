const CONTINUES = 0x80;

/** Whole numbers are written seven bits to a byte, lowest first, by arithmetic: bit operators stop at 32 bits. */
export class ByteWriter {
  #bytes = new Uint8Array(1024);
  #length = 0;

  byte(value: number): void {
    if (this.#length === this.#bytes.length) {
      const grown = new Uint8Array(this.#length * 2);
      grown.set(this.#bytes);
      this.#bytes = grown;
    }
    this.#bytes[this.#length++] = value;
  }

  uint(value: number): void {
    let rest = value;
    for (; rest >= CONTINUES; rest = Math.floor(rest / CONTINUES)) this.byte((rest % CONTINUES) | CONTINUES);
    this.byte(rest);
  }

  finish(): Uint8Array {
    return this.#bytes.subarray(0, this.#length);
  }
}

export class ByteReader {
  readonly bytes: Uint8Array;
  position = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  get isDone(): boolean {
    return this.position >= this.bytes.length;
  }

  /** Zero past the end. */
  byte(): number {
    return this.bytes[this.position++] ?? 0;
  }

  uint(): number {
    let byte = this.byte();
    let value = byte & ~CONTINUES;
    for (let scale = CONTINUES; byte >= CONTINUES; scale *= CONTINUES) {
      byte = this.byte();
      value += (byte & ~CONTINUES) * scale;
    }
    return value;
  }
}
