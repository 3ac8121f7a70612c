import { REASON_CODES } from "@cachedeck/core/safety/verdict";
import { z } from "zod";
import { change } from "../change.ts";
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
    .meta(operation("PUT", "/clusters/{name}/accounts/{account}", "Accept cautions for a whole account"))
    .input(byName.extend({ account: label, accepted: z.array(z.enum(REASON_CODES)).max(REASON_CODES.length) }))
    .output(accountInfo)
    .mutation(({ ctx, input: { name, account, accepted } }) =>
      change(ctx, "wanted", async (entities) => {
        const { id: clusterId } = await clusterNamed(entities, name);
        const where = { clusterId_name: { clusterId, name: account } };
        await entities.databaseAccount.update({ where, data: { accepted } });
        const summary = `Accepted for account ${account}: ${accepted.join(", ") || "nothing"}`;
        return { kind: "account.changed", summary, clusterId, result: { name: account, accepted } };
      }),
    ),
};
