const HEX_TEXT = /CAST\(X'((?:[0-9a-f]{2})*)' AS TEXT\)/gi;

/** Text goes to a node in hex, which nothing can break out of and nobody can read. This is for reading only. */
export function readable(statements: string): string {
  return statements.replace(HEX_TEXT, (_literal, hex: string) => {
    const bytes = Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
    return `'${new TextDecoder().decode(bytes).replaceAll("'", "''")}'`;
  });
}
