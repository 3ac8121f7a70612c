import { noTraffic, queryChanged } from "@cachedeck/core/advisor/diagnosis/diagnose";
import { findSuccessor, type QueryText } from "@cachedeck/core/advisor/diagnosis/successor";
import type { Finding } from "@cachedeck/core/caches/cache";
import { MINUTE_MS } from "@cachedeck/core/time/units";
import { saveAdvice } from "@cachedeck/db/advisor/stored";
import type { ClusterContext } from "../cluster/task.ts";
import type { LiveCache } from "./live-cache.ts";
import type { Shortlist } from "./shortlist.ts";
import { EVIDENCE_POLLS, type Watch } from "./watch.ts";

/** A rolling deploy can bring the new shape this long before the old one stops. */
const DEPLOY_MS = 30 * MINUTE_MS;

/** Says why a cache gets no calls. */
export class SilenceExaminer {
  readonly #context: ClusterContext;
  readonly #shortlist: Shortlist;

  constructor(context: ClusterContext, shortlist: Shortlist) {
    this.#context = context;
    this.#shortlist = shortlist;
  }

  /** `null` while it has calls. Time after its nodes were last polled is no silence. */
  async explain(
    cache: LiveCache,
    { sinceMs, calls, lastCallMs }: Watch,
    polledUntilMs: number,
  ): Promise<Finding | null> {
    const { store, pollIntervalMs } = this.#context;
    const quietMs = polledUntilMs - (lastCallMs ?? sinceMs);
    const usualGapMs = lastCallMs === null ? 0 : Math.max(0, lastCallMs - sinceMs) / calls;
    const longQuiet = quietMs >= EVIDENCE_POLLS * pollIntervalMs;
    if (quietMs < Math.max(2 * pollIntervalMs, 10 * usualGapMs) || (lastCallMs === null && !longQuiet)) return null;
    const successor = await this.#successorOf(cache, lastCallMs);
    if (!successor) return longQuiet ? noTraffic(quietMs) : null;
    if (!cache.diagnosis.some(({ message }) => message.includes(`(query ${successor.id})`))) {
      await saveAdvice(store.prisma, cache, { successorId: successor.id });
    }
    return queryChanged(quietMs, successor);
  }

  async #successorOf({ query, createdAt, clusterId }: LiveCache, lastCallMs: number | null): Promise<QueryText | null> {
    const bornAfter = new Date(Math.max(createdAt.getTime(), (lastCallMs ?? 0) - DEPLOY_MS));
    const newcomers = await this.#context.store.prisma.query.findMany({
      where: {
        clusterId,
        schema: query.schema,
        proxied: true,
        firstSeenAt: { gt: bornAfter },
        text: { startsWith: query.text.slice(0, 4), mode: "insensitive" },
        OR: [{ cache: null }, { cache: { wanted: "removed" } }],
      },
      select: { id: true, schema: true, text: true },
      orderBy: { id: "desc" },
      take: 500,
    });
    if (newcomers.length === 0) return null;
    return findSuccessor(
      query,
      newcomers.filter(({ id }) =>
        this.#shortlist.ranSince(id, lastCallMs ?? Date.now() - EVIDENCE_POLLS * this.#context.pollIntervalMs),
      ),
    );
  }
}
