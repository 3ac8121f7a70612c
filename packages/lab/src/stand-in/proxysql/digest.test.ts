import { expect, test } from "vitest";
import { digestOf } from "./digest.ts";
import recorded from "./fixtures/digests-2.7.1.json" with { type: "json" };

const DEFAULTS = { maxBytes: 2048, groupingLimit: 3, lowercase: false, noDigits: false, replaceNull: false };

test("every statement gets the text and the digest that ProxySQL 2.7.1 gave it", () => {
  expect(recorded.map(({ sql }) => digestOf(sql, DEFAULTS))).toEqual(
    recorded.map(({ digest, text }) => ({ id: digest, text })),
  );
});

test.each([
  [{ lowercase: true }, "SELECT id FROM items WHERE id IN (1,2,3,4)", "0x6A525DAD65D797FC"],
  [{ groupingLimit: 1 }, "SELECT id FROM items WHERE id IN (1,2,3,4)", "0x0934DEB67812E242"],
  [{ noDigits: true }, "SELECT id FROM items t_12", "0xD2B1AD874E2565E0"],
  [{ replaceNull: true }, "SELECT id FROM items WHERE id IS NULL", "0xE3257EAA201EFB86"],
])("%o changes the digest as it does in ProxySQL", (setting, sql, id) => {
  expect(digestOf(sql, { ...DEFAULTS, ...setting }).id).toBe(id);
});
