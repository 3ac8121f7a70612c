/**
 * Text as an SQLite expression. The admin port has no placeholders, and acts on words inside string literals:
 * one table name wipes the digest statistics. Hex is safe from both.
 */
export function quote(text: string | null): string {
  return text === null ? "NULL" : `CAST(X'${Buffer.from(text).toString("hex")}' AS TEXT)`;
}

/** ProxySQL loads anything else as "no digest", which makes a rule match every query. */
export function isDigest(text: string): boolean {
  return /^0x[0-9A-F]{16}$/.test(text) && !/^0x(0+|F+)$/.test(text);
}
