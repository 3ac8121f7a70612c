import { isDeepStrictEqual } from "node:util";
import { type NodeProfile, type Problem, ProblemError } from "@cachedeck/core/fleet/node";
import type { LinkedNode } from "@cachedeck/core/fleet/topology";
import { findStoreProblem } from "@cachedeck/db/condition";
import { CONTROL, recordEvent } from "@cachedeck/db/events";
import type { StoredNode } from "@cachedeck/db/fleet/nodes";
import { toNullableJson } from "@cachedeck/db/json";
import type { NodeConnection } from "@cachedeck/engines/engine";
import { unreadableAnswer } from "@cachedeck/engines/wire/failures";
import pLimit from "p-limit";
import type { Services } from "../services.ts";
import { linksOf } from "./links.ts";
import { type Access, connectTo } from "./target.ts";

/** Uptime comes in whole seconds, so start times of one run differ by up to this much. */
export const START_WOBBLE_MS = 2500;

/** The recurring work whose failure means that the node is down. */
type Duty = "check" | "poll";
type Found = Pick<StoredNode, "profile" | "links" | "otherRules" | "blocked">;

/** Reading an endless answer up to its limit takes CPU from every other node, so it is not tried at each poll. */
const REST_AFTER_FLOOD_MS = 10_000;

const UNEXPECTED: Problem = {
  code: "unexpected",
  message: "The node could not be read.",
  fix: "The control log has the cause.",
};
const STOPPED: Problem = { code: "unavailable", message: "This node is being reconnected.", fix: "Try again." };

/** One server of a cluster: its connection, used by one piece of work at a time, and what was last found there. */
export class FleetNode implements LinkedNode {
  readonly id: number;
  readonly poolId: number | null;
  readonly engine: StoredNode["engine"];
  readonly name: string;
  readonly access: Access;
  readonly observeOnly: boolean;
  health: StoredNode["health"];
  problem: Problem | null;
  profile: NodeProfile | null;
  links: Found["links"];
  otherRules: Found["otherRules"];
  blocked: Found["blocked"];
  /** The account that trials of queries log in with, which is not one of the applications'. */
  trialUser: string | undefined;

  readonly #services: Services;
  readonly #clusterId: number;
  readonly #turn = pLimit(1);
  readonly #failures = new Map<Duty, Problem>();
  #connection: NodeConnection | null = null;
  #rest: { untilMs: number; cause: ProblemError } | null = null;
  #stopped = false;

  constructor(services: Services, row: StoredNode, access: Access, observeOnly: boolean) {
    this.#services = services;
    this.#clusterId = row.clusterId;
    this.id = row.id;
    this.poolId = row.poolId;
    this.engine = row.engine;
    this.name = row.name;
    this.access = access;
    this.observeOnly = observeOnly;
    this.health = row.health;
    this.problem = row.problem;
    this.profile = row.profile;
    this.links = row.links;
    this.otherRules = row.otherRules;
    this.blocked = row.blocked;
  }

  get host(): string {
    return this.access.host;
  }

  get port(): number {
    return this.access.port;
  }

  /** `work` must be safe to repeat: a connection that died while idle is replaced, and the work run again. */
  use<Result>(work: (connection: NodeConnection, profile: NodeProfile) => Promise<Result>): Promise<Result> {
    const attempt = async (): Promise<Result> => {
      if (this.#stopped) throw new ProblemError(STOPPED);
      if (this.#rest && performance.now() < this.#rest.untilMs) throw this.#rest.cause;
      const reused = this.#connection;
      try {
        this.#connection = reused ?? (await connectTo(this.#services, this.access, this.observeOnly));
        const profile = reused && this.profile ? this.profile : await this.#readProfile(this.#connection, true);
        return await work(this.#connection, profile);
      } catch (error) {
        await this.#disconnect();
        if (!(error instanceof ProblemError)) throw error;
        const { code } = error.problem;
        if (reused && code === "connection-lost") return attempt();
        if (code === "answer-too-large")
          this.#rest = { untilMs: performance.now() + REST_AFTER_FLOOD_MS, cause: error };
        throw error;
      }
    };
    return this.#turn(attempt);
  }

  /** Runs recurring work, and records the node's health by whether it throws. */
  async onDuty(duty: Duty, work: () => Promise<void>): Promise<void> {
    try {
      await work();
      this.#failures.delete(duty);
    } catch (error) {
      if (this.#stopped) return;
      this.#failures.set(duty, await this.#problemOf(error));
    }
    await this.#recordHealth(this.#failures.get("check") ?? this.#failures.get("poll") ?? null);
  }

  async refreshProfile(): Promise<void> {
    await this.use((connection) => this.#readProfile(connection, false));
  }

  async relink(nodes: readonly FleetNode[]): Promise<void> {
    if (this.profile) await this.record({ links: await linksOf(this, this.profile, nodes) });
  }

  /** Stores whatever differs from what was last found. */
  async record(found: Partial<Found>): Promise<void> {
    const changed = Object.entries(found).filter(([key, value]) => !isDeepStrictEqual(this[key as keyof Found], value));
    if (changed.length === 0) return;
    const data = Object.fromEntries(changed.map(([key, value]) => [key, toNullableJson(value)]));
    await this.#services.store.prisma.node.updateMany({ where: { id: this.id }, data });
    Object.assign(this, found);
    await this.#services.store.signals.send({ topic: "found", clusterId: this.#clusterId });
  }

  /** Lets the work in hand finish, since cutting a change short leaves it half applied. */
  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#turn(() => this.#disconnect());
  }

  async #disconnect(): Promise<void> {
    await this.#connection?.close();
    this.#connection = null;
  }

  async #readProfile(connection: NodeConnection, newConnection: boolean): Promise<NodeProfile> {
    const read = await connection.readProfile();
    const last = this.profile;
    // A restart cuts the connection, so on an old one a different start time is only wobble.
    const profile = { ...read, startedAtMs: last && !newConnection ? last.startedAtMs : read.startedAtMs };
    if (read.accounts)
      profile.accounts = [...new Set([...(last?.accounts ?? []), ...read.accounts])]
        .filter((name) => name !== this.trialUser)
        .sort();
    await this.record({ profile });
    return profile;
  }

  /** Throws what is the store's failure and not the node's. */
  async #problemOf(error: unknown): Promise<Problem> {
    if (error instanceof ProblemError) return error.problem;
    const { store, log } = this.#services;
    const isParseFailure = [SyntaxError, TypeError, RangeError].some((type) => error instanceof type);
    if (!isParseFailure && (await findStoreProblem(store.pool))) throw error;
    const problem = isParseFailure ? unreadableAnswer().problem : UNEXPECTED;
    if (problem.code !== this.problem?.code) log.error({ err: error, node: this.name }, "unexpected failure on a node");
    return problem;
  }

  async #recordHealth(problem: Problem | null): Promise<void> {
    const health = problem ? "down" : "up";
    const was = this.health;
    if (health === was && problem?.code === this.problem?.code) return;
    this.health = health;
    this.problem = problem;
    const { store, log } = this.#services;
    const clusterId = this.#clusterId;
    await store.prisma.node.updateMany({
      where: { id: this.id },
      data: { health, problem: toNullableJson(problem), ...(health !== was && { healthSince: new Date() }) },
    });
    if (health !== was && (problem || was === "down")) {
      const summary = problem ? `${this.name} is down: ${problem.message}` : `${this.name} is back`;
      log.info({ node: this.name, code: problem?.code }, `node is ${health}`);
      await recordEvent(store.prisma, CONTROL, { kind: `node.${health}`, summary, clusterId, nodeId: this.id });
    }
    await store.signals.send({ topic: "found", clusterId });
  }
}
