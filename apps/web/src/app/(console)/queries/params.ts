import { LIST_SORTS } from "@cachedeck/core/history/ranking";
import { type inferParserType, parseAsString, parseAsStringLiteral } from "nuqs/server";
import { rangeParams } from "#time/range-params.ts";
import type { Inputs } from "#trpc/query-client.ts";

export const listParams = {
  ...rangeParams,
  search: parseAsString.withDefault(""),
  schema: parseAsString,
  account: parseAsString,
  verdict: parseAsStringLiteral(["safe", "caution", "unsafe"]),
  cached: parseAsStringLiteral(["yes", "no"]),
  sort: parseAsStringLiteral(LIST_SORTS).withDefault("cpu"),
  order: parseAsStringLiteral(["asc", "desc"]).withDefault("desc"),
};

type ListParams = inferParserType<typeof listParams>;
export type ListInput = Inputs["history"]["queries"];

const FIRST_PAGE_SIZE = 50;

export function listInput(name: string, params: ListParams): ListInput {
  const { from, to, search, schema, account, verdict, cached, sort, order } = params;
  return {
    name,
    from,
    to,
    sort,
    order,
    search: search.trim() || undefined,
    schema: schema ?? undefined,
    account: account ?? undefined,
    verdict: verdict ?? undefined,
    cached: cached ? cached === "yes" : undefined,
    limit: FIRST_PAGE_SIZE,
  };
}
