import { isRefusal } from "@cachedeck/core/caches/refusal";
import { ProblemError } from "@cachedeck/core/fleet/node";
import { UNSEEN } from "@cachedeck/core/manifest/names";
import type { Mistake, ParsedManifest, Place } from "@cachedeck/core/manifest/parse";
import { z } from "zod";
import type { Caller, Context } from "../trpc.ts";

export const change = z.object({
  action: z.enum(["create", "change", "remove"]),
  subject: z.enum(["cluster", "cache", "alert"]),
  cluster: z.string().nullable().describe("Null for an alert rule that applies to every cluster"),
  name: z.string().describe("For a cache, its SQL"),
  fields: z.array(z.object({ name: z.string(), before: z.string().nullable(), after: z.string().nullable() })),
});

export type Change = z.infer<typeof change>;
export type Step = Change & { run(context: Context & { actor: Caller }): Promise<unknown> };

export interface PlanOptions {
  /** Applies a file with one cluster to this cluster instead. */
  cluster?: string;
  prune: boolean;
  skipUnseen: boolean;
}

/** A plan as it is worked out. It gathers every mistake in the file rather than stop at the first. */
export class Draft {
  readonly steps: Step[] = [];
  readonly mistakes: Mistake[] = [];
  readonly skipped: Mistake[] = [];
  /** Caches and rules that the file lacks, and that pruning would remove. */
  unlisted = 0;
  readonly options: PlanOptions;
  readonly #lineOf: ParsedManifest["lineOf"];
  readonly #claims = new Map<string, Place>();

  constructor({ lineOf }: ParsedManifest, options: PlanOptions) {
    this.#lineOf = lineOf;
    this.options = options;
  }

  refuse(place: Place, message: string): void {
    this.mistakes.push({ line: this.#lineOf(place), message });
  }

  skip(place: Place, message: string): void {
    this.skipped.push({ line: this.#lineOf(place), message });
  }

  /** Notes that the entry at `place` stands for something, which no other entry may. */
  claim(place: Place, subject: Change["subject"], key: string | number): void {
    const first = this.#claims.get(`${subject} ${key}`);
    if (first) this.refuse(place, `This ${subject} is already on line ${this.#lineOf(first)}.`);
    else this.#claims.set(`${subject} ${key}`, place);
  }

  /** Plans the removal of something that exists, unless an entry has claimed it. */
  prune(key: string | number, step: Omit<Step, "action" | "fields">): void {
    if (this.#claims.has(`${step.subject} ${key}`)) return;
    if (this.options.prune) this.steps.push({ ...step, action: "remove", fields: [] });
    else this.unlisted += 1;
  }

  /** Plans one entry. What would turn the same request down elsewhere becomes a mistake on its line. */
  async attempt(place: Place, work: () => void | Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!isRefusal(error)) throw error;
      if (this.options.skipUnseen && error instanceof ProblemError && error.problem.code === UNSEEN) {
        this.skip(place, error.problem.message);
      } else {
        this.refuse(place, error.message);
      }
    }
  }
}
