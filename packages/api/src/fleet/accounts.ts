import { REASON_CODES } from "@cachedeck/core/safety/verdict";
import { recordEvent } from "@cachedeck/db/events";
import { z } from "zod";
import { adminProcedure, operationsIn, viewerProcedure } from "../trpc.ts";
import { byName, clusterNamed, label } from "./inputs.ts";

const operation = operationsIn("Fleet");
const accountInfo = z.object({ name: z.string(), accepted: z.array(z.enum(REASON_CODES)) });

export const accountProcedures = {
  accounts: viewerProcedure
    .meta(operation("GET", "/clusters/{name}/accounts", "List the application accounts seen"))
    .input(byName)
    .output(z.array(accountInfo))
    .query(async ({ ctx: { store }, input }) => {
      const { id: clusterId } = await clusterNamed(store.prisma, input.name);
      const accounts = await store.prisma.databaseAccount.findMany({
        where: { clusterId },
        select: { name: true, accepted: true },
        orderBy: { name: "asc" },
      });
      return accounts as z.infer<typeof accountInfo>[];
    }),

  acceptForAccount: adminProcedure
    .meta(
      operation(
        "PUT",
        "/clusters/{name}/accounts/{account}",
        "Set the caution reasons that are accepted for every query of an account",
      ),
    )
    .input(byName.extend({ account: label, accepted: z.array(z.enum(REASON_CODES)).max(REASON_CODES.length) }))
    .output(accountInfo)
    .mutation(async ({ ctx: { store, actor }, input: { name, account, accepted } }) => {
      const { id: clusterId } = await clusterNamed(store.prisma, name);
      const where = { clusterId_name: { clusterId, name: account } };
      await store.prisma.databaseAccount.update({ where, data: { accepted } });
      const summary = `Accepted for account ${account}: ${accepted.join(", ") || "nothing"}`;
      await recordEvent(store.prisma, actor, { kind: "account.changed", summary, clusterId });
      await store.signals.send({ topic: "wanted", clusterId });
      return { name: account, accepted };
    }),
};
