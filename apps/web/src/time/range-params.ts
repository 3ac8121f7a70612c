import { createLoader, parseAsString } from "nuqs/server";

/** The range in the address, as the API takes it: ISO 8601, "now" or "now-15m". */
export const rangeParams = {
  from: parseAsString.withDefault("now-15m"),
  to: parseAsString.withDefault("now"),
};

export const loadRange = createLoader(rangeParams);

export const ALL_TIME = { from: "now-5y", to: "now" };
