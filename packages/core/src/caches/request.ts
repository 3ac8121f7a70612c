import { type EngineName, ProblemError } from "../fleet/node.ts";
import { type LinkedNode, targetsOf } from "../fleet/topology.ts";
import type { ReasonCode } from "../safety/verdict.ts";
import { formatDuration } from "../time/duration.ts";
import { type CacheSpec, DEFAULT_TTL_MS } from "./cache.ts";
import { bestReasons, type CacheOption, type Consent, type Coverage, coverageOf } from "./options.ts";
import { RefusedError } from "./refusal.ts";
import type { CacheKind, CacheRule, CacheTraits } from "./rule.ts";

/** What is left out keeps its present value, or takes the default on a new cache. */
export interface CacheRequest {
  ttlMs?: number;
  refreshMs?: number | null;
  engine?: EngineName;
  kind?: CacheKind;
  accounts?: string[];
  /** Node or pool names. Empty widens the cache to every node. */
  nodes?: string[];
  expiresInMs?: number | null;
  accept?: ReasonCode[];
}

/** What is known about a query and its cluster when a cache is asked for. */
export interface CacheSetting extends Pick<Consent, "acceptedByAccount"> {
  options: CacheOption[];
  /** The advisor's suggestion, for a new cache that names no TTL. */
  defaultTtlMs?: number;
  /** The accounts that have sent the query. */
  accounts: string[];
  nodes: (LinkedNode & { name: string; isPool: boolean; profile: { traits: CacheTraits | null } | null })[];
}

function invalid(code: string, message: string, fix: string): ProblemError {
  return new ProblemError({ code, message, fix });
}

function namedNodes(names: readonly string[], { nodes }: CacheSetting): CacheSetting["nodes"] {
  return names.map((name) => {
    const node = nodes.find((each) => each.name === name);
    if (node) return node;
    const known = nodes.map((each) => each.name).join(", ");
    throw invalid("unknown-node", `This cluster has no node named ${name}.`, `Its nodes are ${known}.`);
  });
}

function chooseOption(engine: EngineName | undefined, kind: CacheKind | undefined, setting: CacheSetting): CacheOption {
  const onEngine = setting.options.filter((option) => engine === undefined || option.engine === engine);
  const option = onEngine.find((each) => kind === undefined || each.kind === kind);
  if (option) return option;
  if (onEngine.length > 0) {
    throw invalid("unsupported-kind", `No node that sees this query offers ${kind} caches.`, "Use a TTL cache.");
  }
  throw invalid(
    "not-proxied",
    `No ${engine ?? "proxy"} node of this cluster has seen this query, so none can cache it.`,
    "Send it through a proxy that is connected to this cluster.",
  );
}

/** The spec that `request` asks for, given the cache as it is now. Not yet checked: see `checkSpec`. */
export function specFor(request: CacheRequest, now: CacheSpec | null, setting: CacheSetting, nowMs: number): CacheSpec {
  const current = now?.wanted === "removed" ? null : now;
  const named = request.nodes && namedNodes(request.nodes, setting);
  const engine = request.engine ?? named?.[0]?.engine ?? current?.engine;
  const kept = current?.engine === engine ? current : null;
  const option = chooseOption(engine, request.kind ?? kept?.kind, setting);
  const stranger = named?.find((node) => node.engine !== option.engine);
  if (stranger) {
    throw invalid("mixed-engines", `${stranger.name} is not a ${option.product} node.`, "A cache uses one engine.");
  }
  const unknown = request.accounts?.find((account) => !setting.accounts.includes(account));
  if (unknown !== undefined) {
    const fix = `It has come from ${setting.accounts.join(", ") || "no known account"}.`;
    throw invalid("unknown-account", `Account ${unknown} has not sent this query.`, fix);
  }
  if (request.accounts && option.variants.some(({ account }) => account === null)) {
    throw invalid("accounts-shared", `${option.product} shares a cache among all accounts.`, "Leave accounts out.");
  }
  const ttlMs = request.ttlMs ?? current?.ttlMs ?? setting.defaultTtlMs ?? DEFAULT_TTL_MS;
  const keptRefreshMs = kept?.refreshMs && kept.refreshMs < ttlMs ? kept.refreshMs : null;
  const askedExpiry = request.expiresInMs ? new Date(nowMs + request.expiresInMs).toISOString() : null;
  return {
    wanted: current?.wanted === "paused" ? "paused" : "on",
    engine: option.engine,
    kind: option.kind,
    ttlMs,
    refreshMs: request.refreshMs === undefined ? keptRefreshMs : request.refreshMs,
    accounts: [...new Set(request.accounts ?? kept?.accounts ?? setting.accounts)].sort(),
    nodeIds: named ? [...new Set(named.map(({ id }) => id))].sort((a, b) => a - b) : (kept?.nodeIds ?? []),
    excludedNodeIds: named ? [] : (kept?.excludedNodeIds ?? []),
    accepted: [...new Set([...(kept?.accepted ?? []), ...(request.accept ?? [])])].sort(),
    expiresAt: request.expiresInMs === undefined ? (current?.expiresAt ?? null) : askedExpiry,
  };
}

/** `null` when the query has no option of the spec's engine and kind. */
export function coverageOfSpec(
  spec: CacheSpec,
  { options, acceptedByAccount }: Pick<CacheSetting, "options" | "acceptedByAccount">,
): Coverage | null {
  const option = options.find(({ engine, kind }) => engine === spec.engine && kind === spec.kind);
  return option ? coverageOf(option, { ...spec, acceptedByAccount }) : null;
}

export function rulesOf(cacheId: number, { kind, ttlMs, refreshMs }: CacheSpec, { covered }: Coverage): CacheRule[] {
  return covered.map(({ digest, schema, account, text }) => ({
    cacheId,
    digest,
    schema,
    account,
    text,
    kind,
    ttlMs,
    refreshMs,
  }));
}

function checkTimes({ ttlMs, refreshMs }: CacheSpec, product: string, traits: CacheTraits): void {
  const minTtlMs = Math.max(1, traits.minTtlMs);
  if (ttlMs < minTtlMs || ttlMs > traits.maxTtlMs) {
    const range = `${formatDuration(minTtlMs)} to ${formatDuration(traits.maxTtlMs)}`;
    throw invalid("bad-ttl", `${product} takes a TTL from ${range}.`, "To stop caching, pause the cache.");
  }
  if (refreshMs === null) return;
  if (!traits.refreshes) throw invalid("bad-refresh", `${product} has no refresh per cache.`, "Leave refresh out.");
  if (refreshMs < 1 || refreshMs >= ttlMs) {
    throw invalid("bad-refresh", "The refresh must be above zero and shorter than the TTL.", "Change one of them.");
  }
}

/** Throws unless the spec can be put in place safely. Each of `namedAccounts` must have something to cache. */
export function checkSpec(spec: CacheSpec, setting: CacheSetting, namedAccounts: readonly string[] = []): Coverage {
  const option = chooseOption(spec.engine, spec.kind, setting);
  const coverage = coverageOf(option, { ...spec, acceptedByAccount: setting.acceptedByAccount });
  if (coverage.covered.length === 0 && coverage.leftOut.length > 0) {
    throw new RefusedError(bestReasons(coverage.leftOut));
  }
  for (const name of namedAccounts) {
    const refused = coverage.leftOut.filter(({ account }) => account === name);
    if (refused.length > 0 && !coverage.covered.some(({ account }) => account === name)) {
      throw new RefusedError(bestReasons(refused));
    }
  }
  if (coverage.covered.length === 0) {
    throw invalid("no-accounts", "None of the chosen accounts sends this query.", "Choose at least one that does.");
  }
  const targets = targetsOf(
    spec,
    setting.nodes.filter(({ isPool }) => !isPool),
  );
  if (targets.length === 0) throw invalid("no-nodes", "No node is left to hold this cache.", "Choose other nodes.");
  for (const { profile } of targets) if (profile?.traits) checkTimes(spec, option.product, profile.traits);
  return coverage;
}
