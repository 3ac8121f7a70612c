import type { ClusterEntry } from "@cachedeck/core/manifest/format";
import { type KnownQuery, queryFinder, resolveName } from "@cachedeck/core/manifest/names";
import type { Place } from "@cachedeck/core/manifest/parse";
import { diffFields } from "@cachedeck/core/manifest/write";
import type { Entities } from "@cachedeck/db/store";
import { newName } from "../fleet/inputs.ts";
import { fleetRouter } from "../fleet/router.ts";
import type { Draft } from "./draft.ts";

/** Matches no stored row. */
const NOT_CREATED_YET = 0;

/** The cluster that one entry of the file is about. */
export interface Target {
  place: Place;
  name: string;
  clusterId: number;
  observeOnly: boolean;
  queries: KnownQuery[];
  findQuery(sql: string, schema?: string): KnownQuery;
}

export async function planCluster(
  entities: Entities,
  draft: Draft,
  place: Place,
  entry: ClusterEntry,
): Promise<Target> {
  const clusters = await entities.cluster.findMany();
  const name = resolveName(
    draft.options.cluster ?? entry.name,
    clusters.map((each) => each.name),
  );
  const stored = clusters.find((each) => each.name === name);
  const clusterId = stored?.id ?? NOT_CREATED_YET;
  const observeOnly = entry.observeOnly ?? stored?.observeOnly ?? false;
  draft.claim(place, "cluster", stored ? name : name.toLowerCase());

  const badName = newName.safeParse(name).error?.issues[0];
  if (badName) draft.refuse([...place, "name"], `name: ${badName.message}.`);
  if (
    observeOnly &&
    !stored?.observeOnly &&
    (await entities.cache.count({ where: { clusterId, state: { not: "removed" } } }))
  ) {
    draft.refuse([...place, "observeOnly"], `${name} has caches. Remove them before making it observe-only.`);
  }
  if (stored?.observeOnly !== observeOnly) {
    draft.steps.push({
      action: stored ? "change" : "create",
      subject: "cluster",
      cluster: name,
      name,
      fields: diffFields({ observeOnly: stored?.observeOnly }, { observeOnly }),
      run: (context) =>
        fleetRouter.createCaller(context)[stored ? "updateCluster" : "createCluster"]({ name, observeOnly }),
    });
  }

  const queries = await entities.query.findMany({
    where: { clusterId },
    select: { id: true, schema: true, text: true, fingerprint: true, proxied: true },
  });
  return {
    place,
    name,
    clusterId,
    observeOnly,
    queries,
    findQuery: queryFinder(queries.filter(({ proxied }) => proxied)),
  };
}
