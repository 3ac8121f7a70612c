import { observeOnly } from "@cachedeck/core/fleet/problems";
import { specForEntry, writeCache } from "@cachedeck/core/manifest/caches";
import type { CacheEntry } from "@cachedeck/core/manifest/format";
import { diffFields } from "@cachedeck/core/manifest/write";
import { changeCache, setWish } from "@cachedeck/db/caches/change";
import { findCaches, findQueries, readAcceptedByAccount, type StoredQuery, specOf } from "@cachedeck/db/caches/stored";
import { findNodes } from "@cachedeck/db/fleet/nodes";
import type { Entities } from "@cachedeck/db/store";
import type { Draft } from "./draft.ts";
import type { Target } from "./target.ts";

const NOTES = { reason: "applied from a file" };

export async function planCaches(
  entities: Entities,
  draft: Draft,
  target: Target,
  entries: CacheEntry[],
): Promise<void> {
  const { name: cluster, clusterId, findQuery } = target;
  const nodes = await findNodes(entities, { clusterId });
  const acceptedByAccount = await readAcceptedByAccount(entities, clusterId);
  const existing = await findCaches(entities, { clusterId, wanted: { not: "removed" } });

  for (const [index, entry] of entries.entries()) {
    const place = [...target.place, "caches", index];
    await draft.attempt(place, async () => {
      if (entry.expires && Date.parse(entry.expires) <= Date.now()) return draft.skip(place, "This cache has expired.");
      if (target.observeOnly) throw observeOnly(cluster);
      const { id, text } = findQuery(entry.sql, entry.schema);
      draft.claim(place, "cache", id);
      const cache = existing.find(({ queryId }) => queryId === id);
      const { options, accounts } = cache?.query ?? ((await findQueries(entities, { id }))[0] as StoredQuery);
      const setting = { options, accounts, nodes, acceptedByAccount };
      const current = cache ? specOf(cache) : null;
      const fields = diffFields(
        current ? writeCache(current, setting) : {},
        writeCache(specForEntry(entry, current, setting), setting),
      );
      if (fields.length === 0) return;
      draft.steps.push({
        action: current ? "change" : "create",
        subject: "cache",
        cluster,
        name: text,
        fields,
        run: ({ store, actor }) =>
          changeCache(store, actor, id, (now) => specForEntry(entry, now.current, now.setting), NOTES),
      });
    });
  }

  for (const { query } of existing) {
    draft.prune(query.id, {
      subject: "cache",
      cluster,
      name: query.text,
      run: ({ store, actor }) => setWish(store, actor, query.id, "removed", NOTES),
    });
  }
}
