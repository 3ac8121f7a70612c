import { conflict } from "@cachedeck/core/fleet/problems";
import { recordEvent } from "@cachedeck/db/events";
import { findServers } from "@cachedeck/db/fleet/nodes";
import { CHECK_TRIAL_ACCOUNT } from "@cachedeck/db/trials/jobs";
import { z } from "zod";
import { byName, clusterNamed, label } from "../fleet/inputs.ts";
import { adminProcedure, operationsIn } from "../trpc.ts";

const operation = operationsIn("Trials");
const path = "/clusters/{name}/trial-account";

export const setAccount = adminProcedure
  .meta(operation("PUT", path, "Set the read-only account that trials use"))
  .input(byName.extend({ user: label.min(1), password: label }))
  .output(z.object({ user: z.string() }))
  .mutation(async ({ ctx: { store, actor }, input: { name, user, password } }) => {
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
    await prisma.trialAccount.upsert({ where: { clusterId }, create: login, update: login });
    await store.signals.send({ topic: "wanted", clusterId });
    await recordEvent(prisma, actor, {
      kind: "cluster.configured",
      summary: `Trial account set to ${user}`,
      clusterId,
    });
    return { user };
  });

export const removeAccount = adminProcedure
  .meta(operation("DELETE", path, "Forget the trial account, which turns trials off"))
  .input(byName)
  .output(z.void())
  .mutation(async ({ ctx: { store, actor }, input }) => {
    const { id: clusterId } = await clusterNamed(store.prisma, input.name);
    await store.prisma.trialAccount.delete({ where: { clusterId } });
    await recordEvent(store.prisma, actor, { kind: "cluster.configured", summary: "Trial account removed", clusterId });
  });
