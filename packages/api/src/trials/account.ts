import { conflict } from "@cachedeck/core/fleet/problems";
import { findServers } from "@cachedeck/db/fleet/nodes";
import { CHECK_TRIAL_ACCOUNT } from "@cachedeck/db/trials/jobs";
import { z } from "zod";
import { change } from "../change.ts";
import { byName, clusterNamed, label } from "../fleet/inputs.ts";
import { adminProcedure, operationsIn } from "../trpc.ts";

const operation = operationsIn("Trials");
const path = "/clusters/{name}/trial-account";

export const setAccount = adminProcedure
  .meta(operation("PUT", path, "Set the read-only account that trials use"))
  .input(byName.extend({ user: label.min(1), password: label }))
  .output(z.object({ user: z.string() }))
  .mutation(async ({ ctx, input: { name, user, password } }) => {
    const { store } = ctx;
    const { prisma } = store;
    const { id: clusterId } = await clusterNamed(prisma, name);
    const inUse =
      (await prisma.databaseAccount.count({ where: { clusterId, name: user } })) > 0 ||
      (await findServers(prisma, clusterId)).some(({ profile }) => profile?.accounts?.includes(user));
    const current = await prisma.trialAccount.findUnique({ where: { clusterId } });
    if (inUse && current?.user !== user) {
      throw conflict(
        `"${user}" already sends queries through this cluster's proxies.`,
        "Trials need an account of their own, because its calls are left out of every figure.",
      );
    }
    const login = { clusterId, user, sealedPassword: store.secrets.seal(password) };
    await store.jobs.ask(CHECK_TRIAL_ACCOUNT, login);
    return change(ctx, "wanted", async (entities) => {
      await entities.trialAccount.upsert({ where: { clusterId }, create: login, update: login });
      return { kind: "cluster.configured", summary: `Trial account set to ${user}`, clusterId, result: { user } };
    });
  });

export const removeAccount = adminProcedure
  .meta(operation("DELETE", path, "Forget the trial account, which turns trials off"))
  .input(byName)
  .output(z.void())
  .mutation(({ ctx, input }) =>
    change(ctx, "wanted", async (entities) => {
      const { id: clusterId } = await clusterNamed(entities, input.name);
      await entities.trialAccount.delete({ where: { clusterId } });
      return { kind: "cluster.configured", summary: "Trial account removed", clusterId };
    }),
  );
