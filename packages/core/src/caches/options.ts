import type { EngineName } from "../fleet/node.ts";
import type { VariantKey } from "../fleet/poll.ts";
import { type Reason, type ReasonCode, type Verdict, verdictOf } from "../safety/verdict.ts";
import type { CacheKind, CacheTraits } from "./rule.ts";

export interface JudgedVariant extends VariantKey {
  text: string;
  reasons: Reason[];
}

/** One way to cache a query: an engine and a kind of cache. */
export interface CacheOption {
  engine: EngineName;
  product: string;
  kind: CacheKind;
  /** The best verdict among the variants: a click covers those that have it and leaves the rest out. */
  verdict: Verdict;
  /** Why the verdict is not `safe`. */
  reasons: Reason[];
  /** Why it would earn little or nothing, though it may be safe. */
  drawback: string | null;
  variants: JudgedVariant[];
}

export interface OptionEvidence {
  engine: EngineName;
  product: string;
  kind: CacheKind;
  traits: CacheTraits;
  variants: (JudgedVariant & { prepared: boolean; unsupported: string | null })[];
  seenInTransaction: boolean;
}

const SEVERITY: Record<Verdict, number> = { safe: 0, caution: 1, unsafe: 2 };

function drawbackOf({ product, traits, variants, seenInTransaction }: OptionEvidence): string | null {
  if (variants.every(({ unsupported }) => unsupported !== null)) {
    return `${product} cannot cache it: ${variants[0]?.unsupported}`;
  }
  if (!traits.cachesPrepared && variants.some(({ prepared }) => prepared)) {
    return `${product} does not cache prepared statements, and applications prepare this one.`;
  }
  if (!traits.cachesInTransactions && seenInTransaction) {
    return `${product} passes reads in transactions to the database, so only the other calls can hit.`;
  }
  return null;
}

function distinctReasons(variants: readonly JudgedVariant[]): Reason[] {
  return [...new Map(variants.flatMap(({ reasons }) => reasons).map((reason) => [reason.code, reason])).values()];
}

/** The reasons of the variants that come closest to being safe. */
export function bestReasons(variants: readonly JudgedVariant[]): Reason[] {
  const severity = ({ reasons }: JudgedVariant): number => SEVERITY[verdictOf(reasons)];
  const best = Math.min(...variants.map(severity));
  return distinctReasons(variants.filter((variant) => severity(variant) === best));
}

/** The options in the order that one click prefers: allowed, then working, then safest, then with a TTL. */
export function rankOptions(evidence: readonly OptionEvidence[]): CacheOption[] {
  const rank = ({ verdict, drawback, kind }: CacheOption): number =>
    (verdict === "unsafe" ? 100 : 0) + (drawback ? 10 : 0) + SEVERITY[verdict] * 2 + (kind === "ttl" ? 0 : 5);
  return evidence
    .map((each): CacheOption => {
      const reasons = bestReasons(each.variants);
      return {
        engine: each.engine,
        product: each.product,
        kind: each.kind,
        verdict: verdictOf(reasons),
        reasons,
        drawback: drawbackOf(each),
        variants: each.variants.map(({ digest, schema, account, text, reasons }) => ({
          digest,
          schema,
          account,
          text,
          reasons,
        })),
      };
    })
    .sort((a, b) => rank(a) - rank(b) || a.engine.localeCompare(b.engine));
}

/** Why one click takes the first option and not another engine's. `null` where there is no choice to make. */
export function explainChoice([chosen, ...others]: readonly CacheOption[]): string | null {
  const rival = others.find(({ engine }) => engine !== chosen?.engine);
  if (!chosen || !rival || chosen.verdict === "unsafe") return null;
  const worse = SEVERITY[rival.verdict] > SEVERITY[chosen.verdict];
  const why =
    rival.verdict !== "unsafe" && rival.drawback
      ? rival.drawback
      : worse
        ? `On ${rival.product}: ${rival.reasons[0]?.message}`
        : `${rival.product} would work too.`;
  return `Uses ${chosen.product}. ${why}`;
}

export interface Consent {
  accounts: readonly string[];
  accepted: readonly ReasonCode[];
  /** Reasons that an admin has accepted for a whole account. */
  acceptedByAccount: ReadonlyMap<string, readonly ReasonCode[]>;
}

export interface Coverage {
  covered: JudgedVariant[];
  /** Variants of the chosen accounts, each with only the reasons that keep it out. */
  leftOut: JudgedVariant[];
}

/** Splits the chosen accounts' variants into those that may be cached and those that may not. */
export function coverageOf(option: CacheOption, { accounts, accepted, acceptedByAccount }: Consent): Coverage {
  const judged = option.variants
    .filter(({ account }) => account === null || accounts.includes(account))
    .map((variant) => {
      const allowed = [...accepted, ...(acceptedByAccount.get(variant.account ?? "") ?? [])];
      const reasons = variant.reasons.filter(({ code, verdict }) => verdict === "unsafe" || !allowed.includes(code));
      return { ...variant, reasons };
    });
  return {
    covered: judged.filter(({ reasons }) => reasons.length === 0),
    leftOut: judged.filter(({ reasons }) => reasons.length > 0),
  };
}
