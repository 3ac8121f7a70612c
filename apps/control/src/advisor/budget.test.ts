import { expect, test } from "vitest";
import { Budget } from "./budget.ts";

test.each([1, 20])("%i busy clusters share the budget evenly, and use most of it", (clusters) => {
  const budget = new Budget(0.04);
  const accounts = Array.from({ length: clusters }, () => ({ dueAtMs: 0, spentMs: 0 }));
  const hourMs = 3_600_000;
  for (let nowMs = 0; nowMs < hourMs; nowMs += 5000) {
    for (const account of accounts.filter(({ dueAtMs }) => dueAtMs <= nowMs)) {
      account.spentMs += 390;
      account.dueAtMs = budget.charge(390, nowMs);
    }
  }
  for (const { spentMs } of accounts) expect((spentMs * clusters) / hourMs).toBeCloseTo(0.04, 2);
});
