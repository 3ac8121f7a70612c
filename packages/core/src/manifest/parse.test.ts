import fc from "fast-check";
import { expect, test } from "vitest";
import { ProblemError } from "../fleet/node.ts";
import { parseManifest } from "./parse.ts";
import { formatManifest } from "./write.ts";

const FILE = `clusters:
  - name: 007
    observeOnly: false
    caches:
      - sql: SELECT a FROM t WHERE id = ?
        ttl: 90s
        engine: proxysql
        accounts: [no]
    alerts:
      - name: slow
        metric: hit-ratio-floor
        threshold: 0.57
  - name: other
    caches:
      - { sql: SELECT 1, expires: "2030-01-31T18:00:00Z" }
`;
const read = (text: string) => parseManifest(text).manifest;

test("names that YAML would take for numbers or booleans stay names", () => {
  expect(read(FILE).clusters).toMatchObject([{ name: "007", caches: [{ accounts: ["no"], ttl: 90_000 }] }, {}]);
});

test.each([
  ["saved on Windows", `\uFEFF${FILE.replaceAll("\n", "\r\n")}`],
  ["with keys in capitals", FILE.replace(/[a-z]+:/gi, (key) => key.toUpperCase())],
  ["with snake-case keys", FILE.replace("observeOnly", "observe_only")],
  ["with words in another case", FILE.replace("proxysql", "ProxySQL").replace("false", "No").replace("hit-", "HIT-")],
  ["with another duration spelling", FILE.replace("90s", "1.5 Minutes")],
  ["with a percentage", FILE.replace("0.57", "57 %")],
  ["with a time in another zone", FILE.replace("2030-01-31T18:00:00Z", "2030-01-31 19:00:00 +0100")],
  ["with one value for a list", FILE.replace("[no]", "no")],
])("a file %s reads the same", (_name, text) => {
  expect(read(text)).toEqual(read(FILE));
});

test.each([
  ["90s", "90", /^Line 6: ttl: "90" needs a unit/],
  ["ttl:", "tll:", /^Line 6: tll: There is no such setting here/],
  ["ttl: 90s", "ttl: 90s\n        TTL: 5s", /^Line 7: TTL: ttl is given twice/],
  ["ttl: 90s", "ttl: 90s\n        ttl: 5s", /^Line 7: This key is given twice/],
  ["proxysql", "redis", /^Line 7: engine: Write one of/],
  ["sql: SELECT a FROM t WHERE id = ?", "schema: shop", /^Line 5: sql: This is required/],
  ["0.57", "57", /^Line 12: threshold: "57" is not a ratio/],
  ["hit-ratio-floor", "speed", /^Line 11: metric:/],
  ["        engine", "\tengine", /^Line 7: Tabs/],
  ["slow", "sl\uFFFDw", /^Line 10: This is not UTF-8/],
  ["[no]", "*missing", /^Line 8: Unresolved alias/],
  [FILE, "", /^Line 1: The file is empty/],
  [FILE, `\`\`\`yaml\n${FILE}\`\`\`\n`, /^Line 1: .* Markdown/],
  [FILE, "a,b\n1,2\n", /^Line 1: Expected settings/],
])("%j written as %j gets its line and cause", (from, to, message) => {
  expect(() => read(FILE.replace(from, to))).toThrow(message);
});

test.each([
  ["nested too deeply", "[".repeat(10_000)],
  ["nested too deeply", `alerts:\n${"  - ".repeat(10_000)}name: a\n  - name: b\n`],
  ["more than 100 settings", Array.from({ length: 101 }, (_, index) => `key${index}: a\n`).join("")],
  ["at most 1000 aliases", `- &a x\n${"- *a\n".repeat(1001)}`],
])("a file past a limit is refused: %s", (message, text) => {
  expect(() => read(text)).toThrow(message);
});

test("any SQL survives being written and read", () => {
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom(..."#:'\"`\\-[]{}&*!|>%@ \n"), fc.string({ unit: "grapheme", maxLength: 1 })),
  });
  fc.assert(
    fc.property(text, (middle) => {
      const sql = `SELECT ${middle}.`;
      const { clusters } = read(formatManifest({ clusters: [{ name: "c", caches: [{ sql }] }] }));
      expect(clusters[0]?.caches[0]?.sql).toBe(sql);
    }),
    { seed: 1 },
  );
});

test("a damaged file is read or refused with a line, and never crashes", () => {
  const edit = fc.tuple(
    fc.nat(FILE.length),
    fc.nat(20),
    fc.string({ unit: fc.constantFrom(..."#:'\"-[]{}&*!|>?, \n\tx") }),
  );
  fc.assert(
    fc.property(edit, ([at, cut, inserted]) => {
      try {
        read(FILE.slice(0, at) + inserted + FILE.slice(at + cut));
      } catch (error) {
        expect(error).toBeInstanceOf(ProblemError);
        expect((error as Error).message).toMatch(/^Line \d+: /);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
