import type { Store } from "@cachedeck/db/store";
import type { Random } from "../../shop/random.ts";
import { BACKENDS, drawShapes, type Workload } from "./workload.ts";

const TABLES = ["orders", "order_items", "products", "customers", "reviews", "shipments", "invoices", "sessions"];
const ROWS_PER_INSERT = 500;
const ACCOUNTS = ["storefront", "checkout", "backoffice"];

/** About 250 characters, as an ORM writes them. */
function textOf(place: number): string {
  const table = `${TABLES[place % TABLES.length]}_${place}`;
  const columns = ["id", "name", "status", "total", "created_at", "updated_at"].map((column) => `${table}.${column}`);
  return `SELECT ${columns.join(", ")} FROM ${table} WHERE ${table}.account_id = ? AND ${table}.status IN (...) ORDER BY ${table}.id DESC LIMIT ?`;
}

/** A cluster as the control service would have stored it. Its nodes are never connected to. */
export async function createEntities(
  { prisma }: Store,
  name: string,
  queries: number,
  random: Random,
): Promise<Workload> {
  const { id: clusterId } = await prisma.cluster.create({ data: { name } });
  const [proxyId = 0, ...backendIds] = (
    await prisma.node.createManyAndReturn({
      data: Array.from({ length: BACKENDS + 1 }, (_, place) => ({
        clusterId,
        name: place === 0 ? "proxy" : `backend-${place}`,
        engine: place === 0 ? "proxysql" : "mysql",
        host: `node-${place}.invalid`,
        port: 3306,
        user: "cachedeck",
        sealedPassword: "",
        tls: { mode: "off" },
        health: "up",
      })),
    })
  ).map(({ id }) => id);

  const rows = Array.from({ length: queries }, (_, place) => {
    const [text, schema, account] = [textOf(place), `shop_${place % 4}`, ACCOUNTS[place % ACCOUNTS.length] ?? ""];
    const variants = [{ digest: `0x${place}`, schema, account, text, reasons: [] }];
    const option = { engine: "proxysql", product: "ProxySQL", kind: "ttl", verdict: "safe", drawback: null };
    const judged = { proxied: true, verdict: "safe", options: [{ ...option, reasons: [], variants }] };
    return { clusterId, schema, fingerprint: `generated-${place}`, text, accounts: [account], ...judged };
  });
  const created: { id: number }[] = [];
  for (let at = 0; at < queries; at += ROWS_PER_INSERT) {
    const data = rows.slice(at, at + ROWS_PER_INSERT);
    created.push(...(await prisma.query.createManyAndReturn({ select: { id: true }, data })));
  }
  const shapes = drawShapes(
    created.map(({ id }) => id),
    random,
  );
  await prisma.cache.createMany({
    data: shapes
      .filter(({ hitRatio }) => hitRatio > 0)
      .map(({ queryId }) => ({
        clusterId,
        queryId,
        engine: "proxysql",
        ttlMs: 5000,
        accounts: ACCOUNTS,
        owner: "admin@example.com",
        state: "serving",
      })),
  });
  return { clusterId, shapes, proxyId, backendIds };
}
