import fc from "fast-check";
import { expect, test } from "vitest";
import { isCode, tokenize } from "./lexer.ts";

const kinds = (text: string) =>
  tokenize(text)
    .filter(isCode)
    .map((token) => `${token.kind} ${token.text}`);

test.each([
  ["'it''s' \"a\\\"b\" x'1F'", ["string 'it''s'", 'string "a\\"b"', "string x'1F'"]],
  ["1.5e-3 .5 0x1F 2fa", ["number 1.5e-3", "number .5", "number 0x1F", "word 2fa"]],
  ["t.order `a``b` 名前", ["word t", "symbol .", "word order", "quoted `a``b`", "word 名前"]],
  ["? $1 :id ...", ["placeholder ?", "placeholder $1", "placeholder :id", "placeholder ..."]],
  ["@a := @@b", ["variable @a", "symbol :=", "variable @@b"]],
  ["a--1 -- it's\n# x\n/* ' */", ["word a", "symbol -", "symbol -", "number 1"]],
  ["/*!50000 FOR UPDATE */", ["keyword FOR", "keyword UPDATE"]],
])("splits %j", (text, expected) => expect(kinds(text)).toEqual(expected));

test.each(["'open", "`open", "/* open", "/*! open", "'ends in \\'"])("marks %j as unclosed", (text) => {
  expect(tokenize(text)[0]?.unclosed).toBe(true);
});

test("the tokens of any text add up to it", () => {
  const awkward = fc.string({ unit: fc.constantFrom(..."'\"`\\/*!-# \n.0xe?$@:(é😀"), maxLength: 40 });
  fc.assert(
    fc.property(fc.oneof(awkward, fc.string({ unit: "binary" })), (text) => {
      const tokens = tokenize(text);
      expect(tokens.map((token) => token.text).join("")).toBe(text);
      expect(tokens.every((token) => token.text !== "" && text.startsWith(token.text, token.start))).toBe(true);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
