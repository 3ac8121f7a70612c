import { randomUUID } from "node:crypto";
import type { ChangeResult, ObservedRule, RuleChange } from "@cachedeck/core/caches/rule";
import { type NodeProfile, type NodeTarget, ProblemError } from "@cachedeck/core/fleet/node";
import type { Poll, ProxyDelta } from "@cachedeck/core/fleet/poll";
import type { ApplyOptions, ConnectOptions, ProxyConnection } from "../engine.ts";
import { OBSERVE_ONLY } from "../observe-only.ts";
import { formatAddress } from "../wire/failures.ts";
import { openSession, type Session } from "../wire/session.ts";
import { CacheBatch } from "./apply.ts";
import { Identifier } from "./identify.ts";
import { Inventory } from "./inventory.ts";
import { type Baseline, pollNode } from "./poll.ts";
import { readProfile } from "./profile.ts";
import { traitsOf } from "./refusals.ts";
import { featuresOf, quoteName, readStatus, rowsOrNull, type Server } from "./server.ts";

/** Each session has one connection to MySQL, which the node does not open again after MySQL restarts. */
const UPSTREAM_LOST = /Input\/output error|connection (to the server is )?closed/i;

export async function connectReadyset(target: NodeTarget, options: ConnectOptions): Promise<ProxyConnection> {
  // Under its own schema the node takes SHOW CACHES for something else.
  const login = { ...target, schema: target.schema === "readyset" ? null : target.schema };
  const session = await openSession(login, { ...options, fatalMessages: UPSTREAM_LOST });
  try {
    const version = await readVersion(session, login);
    return new ReadysetConnection({ session, version, features: featuresOf(version) }, login, options);
  } catch (error) {
    await session.close();
    throw error;
  }
}

async function readVersion(session: Session, target: NodeTarget): Promise<string> {
  const where = formatAddress(target);
  const rows = await rowsOrNull(session, "SHOW READYSET VERSION").catch((error: unknown) => {
    if (!(error instanceof ProblemError) || error.problem.code !== "connection-lost") throw error;
    const message = `${where} accepted the login and then closed the connection.`;
    const fix =
      "Readyset does this when the schema in the address is unknown, or its MySQL server is down. Check both.";
    throw new ProblemError({ code: "login-cut-off", message, fix }, { cause: error });
  });
  const version = rows?.find(([name]) => /^release.version$/.test(name ?? ""))?.[1];
  if (version) return version;
  const fix = "Use Readyset's own SQL port, usually 3307, or choose the engine that listens here.";
  throw new ProblemError({ code: "wrong-engine", message: `${where} is not Readyset.`, fix });
}

class ReadysetConnection implements ProxyConnection {
  readonly role = "proxy";
  readonly entryTraits = { keyHoldsComments: false, dropsWarnings: false, purge: null };
  readonly #id = randomUUID();
  readonly #connectedAtMs = Date.now();
  readonly #target: NodeTarget;
  readonly #observeOnly: boolean;
  readonly #node: { server: Server; identifier: Identifier; inventory: Inventory; installationId: string };

  constructor(server: Server, target: NodeTarget, { installationId, observeOnly }: ConnectOptions) {
    const identifier = new Identifier(server, target.schema);
    this.#node = { server, identifier, installationId, inventory: new Inventory(server, identifier, installationId) };
    this.#target = target;
    this.#observeOnly = observeOnly;
  }

  async readProfile(): Promise<NodeProfile> {
    const profile = await readProfile(this.#node.server, this.#target, this.#connectedAtMs);
    return this.#observeOnly ? { ...profile, writeBlock: OBSERVE_ONLY } : profile;
  }

  async poll(baseline: unknown, keep: ReadonlySet<string>): Promise<Poll<ProxyDelta>> {
    const poll = await pollNode({ ...this.#node, id: this.#id }, baseline as Baseline | null, keep);
    this.#node.inventory.variants = (poll.baseline as Baseline).variants;
    return poll;
  }

  listRules(): Promise<ObservedRule[]> {
    return this.#node.inventory.list();
  }

  async apply(changes: RuleChange[], { dryRun = false }: ApplyOptions = {}): Promise<ChangeResult> {
    const blocked = this.#observeOnly ? { ...OBSERVE_ONLY, edits: [] } : null;
    if (blocked || changes.length === 0) return { statements: [], failures: [], blocked };
    const { session, features } = this.#node.server;
    const traits = traitsOf(features, await readStatus(session));
    return new CacheBatch({ ...this.#node, traits, dryRun }).apply(changes);
  }

  async inspect(): Promise<null> {
    return null;
  }

  async changeSetting(): Promise<string[]> {
    const message = "Readyset has no setting that can be changed from here.";
    throw new ProblemError({ code: "unknown-setting", message, fix: "Change its start-up options instead." });
  }

  async flush(ref: string | null): Promise<string[]> {
    if (this.#observeOnly) throw new ProblemError(OBSERVE_ONLY);
    const { session, features } = this.#node.server;
    const cache = ref === null ? null : (await this.listRules()).find((rule) => rule.ref === ref);
    if (!features.modern || (ref !== null && cache?.kind !== "ttl")) {
      const message = "Only an existing TTL cache can be flushed, on Readyset 1.25 or later.";
      throw new ProblemError({ code: "cannot-flush", message, fix: "Changing a cache's TTL also empties it." });
    }
    const statement = ref === null ? "FLUSH ALL SHALLOW CACHES" : `FLUSH CACHE ${quoteName(ref)}`;
    await session.execute(statement);
    return [statement];
  }

  close(): Promise<void> {
    return this.#node.server.session.close();
  }
}
