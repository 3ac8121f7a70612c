import type { QueryInfo } from "@cachedeck/api/queries/describe";
import { expect, test } from "vitest";
import { type CacheOption, draftOf, requestOf } from "./settings-draft.ts";

const option = { engine: "proxysql", kind: "ttl" } as CacheOption;
const nodes = [
  { id: 1, name: "a" },
  { id: 2, name: "b" },
];
const cache = { engine: "proxysql", ttlMs: 90_000, refreshMs: null, accounts: ["app"], accepted: ["random"] };
const canary = {
  accounts: ["app", "batch"],
  cache: { ...cache, nodeIds: [2], excludedNodeIds: [], expiresAt: "2030-01-01T00:00:00Z" },
} as QueryInfo;

test("an untouched form keeps the accounts, the nodes and the expiry", () => {
  const draft = draftOf(canary, option, nodes);
  expect(draft.nodes).toEqual(["b"]);
  expect(requestOf(7, draft, draft, null)).toEqual({
    id: 7,
    engine: "proxysql",
    kind: "ttl",
    ttl: "1m 30s",
    refresh: null,
    accept: ["random"],
  });
});

test("choosing every node widens a canary, and never clears its expiry", () => {
  const draft = draftOf(canary, option, nodes);
  expect(requestOf(7, { ...draft, nodes: null, expiry: "never" }, draft, null)).toMatchObject({
    nodes: [],
    expiresIn: null,
  });
});

test("another engine starts without the risks accepted for the first", () => {
  expect(draftOf(canary, { ...option, engine: "readyset" }, nodes)).toMatchObject({ accepted: [], nodes: null });
});
