// Fuzzes every parser of ours, those of core included. FUZZ_RUNS makes the run longer, and FUZZ_SEED another one.
import { readFileSync } from "node:fs";
import { ProblemError } from "@cachedeck/core/fleet/node";
import { parseNodeUrl } from "@cachedeck/core/fleet/url";
import { parseManifest } from "@cachedeck/core/manifest/parse";
import { findReport } from "@cachedeck/core/runs/parse/output";
import { toolReport } from "@cachedeck/core/runs/run";
import { NO_CONDUCT, observeStatement } from "@cachedeck/core/safety/conduct";
import { analyseStatement } from "@cachedeck/core/safety/statement";
import { displayText, fingerprint } from "@cachedeck/core/sql/fingerprint";
import { tokenize } from "@cachedeck/core/sql/lexer";
import { QueryMatcher } from "@cachedeck/core/sql/matcher";
import { scrubText } from "@cachedeck/core/sql/scrub";
import { formatDuration, parseDuration } from "@cachedeck/core/time/duration";
import { parseInstant } from "@cachedeck/core/time/instant";
import { fillStatement, placeholdersOf } from "@cachedeck/core/trials/statement";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readDigestText } from "./mysql/digest-text.ts";
import { buildGuard } from "./proxysql/rules/guard.ts";
import { readLevels, readMemory } from "./readyset/gauges.ts";
import { readCaches, readProxied } from "./readyset/lists.ts";
import { featuresOf, readStatus } from "./readyset/server.ts";
import { readTotals } from "./readyset/totals.ts";

const LONG_RUNS = Number(process.env.FUZZ_RUNS ?? 0);
const seed = Number(process.env.FUZZ_SEED ?? 1);
const AWKWARD = [..."'\"`\\%<&\0\n\r\t \u00a0\u001b\ud800é名😀", "-1", "1e999", "NaN", "9".repeat(25), "__proto__"];

const fixture = (name: string) =>
  readFileSync(new URL(`../../core/src/runs/fixtures/${name}`, import.meta.url), "utf8");
const isProblem = (error) => error instanceof ProblemError && error.problem.fix !== "";
const isPlainSentence = (error) => error.constructor === Error && /^[A-Z"].*\.$/s.test(error.message);

const SQL = [
  "SELECT a.id, COUNT(*) FROM `shop`.orders a JOIN b USING (id) WHERE x IN (?,?,?,...) AND y = 'it''s' -- c\nLIMIT 1",
  "WITH t AS (SELECT CAST(1.5e3 AS DECIMAL(9,2)), _utf8 x'1F', @a := NOW()) SELECT /*!50000 * */ FROM t FOR UPDATE;",
  "SET NAMES utf8, autocommit = 0; INSERT INTO t VALUES (?), (?), ... ; EXECUTE SELECT (_charset) $1 /* c */ # d",
];

interface Parser {
  /** Well-formed inputs, to be damaged. */
  samples: string[];
  /** Throws only what `isClear` accepts, or a failed expectation. */
  parse(text: string): unknown;
  isClear?(error: unknown): boolean;
  /** Inputs as [start, repeated piece, end] that once took quadratic time, and so would overrun the test's deadline. */
  slow?: [string, string, string][];
}

const PARSERS: Record<string, Parser> = {
  "the lexer": {
    samples: SQL,
    parse: (text) => expect(tokenize(text).reduce((whole, token) => whole + token.text, "")).toBe(text),
  },
  "fingerprints and matching": {
    samples: SQL,
    parse(text) {
      const matcher = new QueryMatcher();
      matcher.add(1, "shop", text, false);
      expect([1, null]).toContain(matcher.match("shop", text, false));
      return [fingerprint(text), displayText(text)];
    },
  },
  "the safety check": {
    samples: SQL,
    parse: (text) => [analyseStatement(text), observeStatement(NO_CONDUCT, text, "shop")],
  },
  "digest texts": {
    samples: SQL,
    parse: (text) => [scrubText(text), readDigestText(text, 1024), buildGuard(text, {})],
    slow: [["", "?,", ""]],
  },
  "a trial's values": {
    samples: ["'it''s', 1.5, NULL, 0x1F, plain \\ text"],
    parse(text) {
      // Whatever is typed, the statement gains values and nothing else.
      const filled = fillStatement("SELECT a FROM t WHERE b IN (...)", [text.slice(0, 2000)]);
      expect(displayText(filled.replaceAll(/(?<=[( ])-(?=\d)/g, ""))).toBe("SELECT a FROM t WHERE b IN (...)");
      return placeholdersOf(text);
    },
    isClear: isProblem,
  },
  durations: {
    samples: ["1h 30m", "1.5 seconds, .5 ms and 2w"],
    parse: (text) => expect(parseDuration(formatDuration(parseDuration(text)))).toBe(parseDuration(text)),
    isClear: isPlainSentence,
  },
  instants: {
    samples: ["now-15m", "2027-01-31T09:30:00.250+05:30", "2028-02-29 23:59Z"],
    parse: (text) => expect(new Date(parseInstant(text, 1.8e12)).getTime()).not.toBeNaN(),
    isClear: isPlainSentence,
  },
  "node addresses": {
    samples: ["mysql://user:pass%2Fword@db.example.com:3306/shop", "a:b@[::1]:6032"],
    parse(text) {
      const { host, port, user, schema } = parseNodeUrl(text);
      expect(host !== "" && user !== "" && port >= 1 && port <= 65_535).toBe(true);
      expect(`${host}${user}${schema}`).not.toContain("\0");
    },
    isClear: (error) => isProblem(error) && !/pass%2F|pass\//.test(error.message),
  },
  "sysbench and perf output": {
    samples: ["sysbench-1.0.txt", "sysbench-0.5.txt", "perf-6.1.txt", "perf-6.1.csv"].map(fixture),
    parse: (text) => expect(toolReport.safeParse(findReport(text)).error).toBeUndefined(),
    isClear: isProblem,
  },
  "cache files": {
    samples: [
      'clusters:\n  shop:\n    caches:\n      - &a { sql: "SELECT 1", ttl: 5s, nodes: [a, b] }\n      - *a\n# c\n',
      "alerts:\n  - name: a\n    metric: hit-ratio-floor\n    threshold: 80%\n    for: 5m\n",
    ],
    parse: parseManifest,
    isClear: isProblem,
    slow: [["alerts:\n  - { name: a, metric: hit-ratio-floor, threshold: ", "1", "x }"]],
  },
  "Readyset's lists and counters": {
    // Every statement is answered with this one row.
    samples: [
      "q_1|12|3.5|7|9",
      "q_1|SELECT '$1', `a` FROM t WHERE b = $1|unsupported: Server error: `ERROR 42S02 (1146) 'x' 5|7",
      "q_1|`name`|SELECT $1|shallow, ttl 5000 ms, refresh 2500 ms, always|7",
      "Connection Count|12",
      "12|4096",
    ],
    async parse(text) {
      const session = { queryArrays: async () => [text.split("|")] };
      const server = { session, version: text, features: { ...featuresOf(text), shallow: true } };
      const readers = [
        () => readProxied(server, "ttl"),
        () => readCaches(server),
        () => readTotals(server, [], []).then(({ totals }) => [...totals.values()]),
        async () => [await readLevels(server, await readStatus(session))],
        async () => [(await readMemory(server, [], undefined)).gauges],
      ];
      for (const read of readers) {
        const rows = await read().catch((error) => (isProblem(error) ? [] : Promise.reject(error)));
        const figures = rows.flatMap(Object.values).filter((value) => ["number", "bigint"].includes(typeof value));
        expect(figures.filter((figure) => !(figure >= 0 && figure < 2 ** 70))).toEqual([]);
      }
    },
    slow: [["q_1|", "\\'", "|yes|1"]],
  },
};

describe.each(Object.entries(PARSERS))("%s", (_, { samples, parse, isClear, slow = [] }) => {
  const piece = fc.constantFrom(...AWKWARD, ...new Set(samples.join(" ").match(/\w+|\W/g)));
  const pieces = (maxLength: number) => fc.string({ unit: piece, minLength: 1, maxLength });
  const edit = fc.tuple(fc.nat(), fc.nat(12), fc.oneof(pieces(4), fc.string({ unit: "binary", maxLength: 3 })));
  const damaged = fc.tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 4 })).map(([sample, edits]) =>
    edits.reduce((text, [place, length, put]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + put + text.slice(at + length);
    }, sample),
  );
  const pump = ([start, repeated, end]: string[], length: number) =>
    start + repeated.repeat(length / repeated.length) + end;

  async function attempt(text: string) {
    try {
      await parse(text);
    } catch (error) {
      if (!isClear?.(error)) throw error;
    }
  }

  test("give a sound result or a clear error", { timeout: 30_000 + LONG_RUNS * 10 }, async () => {
    await fc.assert(fc.asyncProperty(fc.oneof(damaged, pieces(30)), attempt), { seed, numRuns: LONG_RUNS || 300 });
    for (const parts of slow) await attempt(pump(parts, 400_000));
  });

  test.runIf(LONG_RUNS)("take time in proportion to the input", { timeout: 30_000 + LONG_RUNS * 100 }, async () => {
    async function cpuMs(text: string) {
      const before = process.threadCpuUsage();
      await attempt(text);
      return process.threadCpuUsage(before).user / 1000;
    }
    const pumped = fc
      .tuple(fc.constantFrom(...samples), fc.nat(), fc.nat(16), fc.option(pieces(3), { freq: 2 }), fc.boolean())
      .map(([sample, place, length, other, cut]) => {
        const at = place % sample.length;
        return [sample.slice(0, at), other ?? sample.slice(at, at + length + 1), cut ? "" : sample.slice(at)];
      });
    await fc.assert(
      fc.asyncProperty(pumped, async (parts) => {
        const shortMs = await cpuMs(pump(parts, 20_000));
        // Quadratic work on so much text takes far longer than this.
        if (shortMs < 30) return;
        expect(await cpuMs(pump(parts, 160_000)), "8 times the text").toBeLessThan(24 * shortMs);
      }),
      { seed, numRuns: LONG_RUNS / 50, endOnFailure: true },
    );
  });
});
