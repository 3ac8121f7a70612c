import { expect, test } from "vitest";
import { guessClients } from "./sample.ts";

const from = (...accounts) =>
  accounts.map((account, key) => ({ key, account, clientHost: account && `${account}.host` }));

test("executions on connections that have closed get a neighbour's client", () => {
  expect(guessClients(from(null, "web", null, "batch", null))).toEqual(from("web", "web", "web", "batch", "batch"));
});

test("they get none where no client is known", () => {
  expect(guessClients(from(null, null))).toEqual(from(null, null));
});
