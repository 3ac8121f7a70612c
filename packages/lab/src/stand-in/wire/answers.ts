import { frame, lengthCoded, lengthCodedText, uint } from "./packets.ts";

export const STATUS = { inTransaction: 1, autocommit: 2, moreResults: 8 } as const;

export type Cell = string | number | bigint | null;

const UTF8MB3 = 33;
const BINARY = 63;
const NULL_CELL = uint(0xfb, 1);
const EOF = Buffer.concat([uint(0xfe, 1), uint(0, 2), uint(STATUS.autocommit, 2)]);

/** An error that is sent to the client, after which its connection carries on. */
export class SqlError extends Error {
  readonly code: number;
  readonly sqlState: string;

  constructor(code: number, sqlState: string, message: string) {
    super(message);
    this.code = code;
    this.sqlState = sqlState;
  }
}

export function okAnswer(affectedRows = 0, sequence = 1): Buffer {
  const payload = [uint(0, 1), lengthCoded(affectedRows), lengthCoded(0), uint(STATUS.autocommit, 2), uint(0, 2)];
  return frame([Buffer.concat(payload)], sequence);
}

export function errorAnswer({ code, sqlState, message }: SqlError, sequence = 1): Buffer {
  return frame([Buffer.concat([uint(0xff, 1), uint(code, 2), Buffer.from(`#${sqlState}${message}`)])], sequence);
}

/** A text result. A column is BIGINT if it holds bigints, DOUBLE if it holds numbers, and otherwise text. */
export function rowsAnswer(columns: string[], rows: Cell[][]): Buffer {
  const definitions = columns.map((name, index) =>
    defineColumn(name, rows.find((row) => row[index] !== null)?.[index]),
  );
  const data = rows.map((row) =>
    Buffer.concat(row.map((cell) => (cell === null ? NULL_CELL : lengthCodedText(String(cell))))),
  );
  return frame([lengthCoded(columns.length), ...definitions, EOF, ...data, EOF], 1);
}

function defineColumn(name: string, example: Cell | undefined): Buffer {
  const [type, charset] =
    typeof example === "bigint" ? [8, BINARY] : typeof example === "number" ? [5, BINARY] : [253, UTF8MB3];
  return Buffer.concat([
    ...["def", "", "", "", name, name].map(lengthCodedText),
    uint(0x0c, 1),
    uint(charset, 2),
    uint(255, 4),
    uint(type, 1),
    Buffer.alloc(5),
  ]);
}
