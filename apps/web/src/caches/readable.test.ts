import { expect, test } from "vitest";
import { readable } from "./readable.ts";

test("hex text reads as a quoted string", () => {
  const hex = Buffer.from("o'néil $&").toString("hex");
  expect(readable(`VALUES (1,CAST(X'${hex}' AS TEXT),CAST(X'' AS TEXT))`)).toBe("VALUES (1,'o''néil $&','')");
});
