import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { readQueryCounts } from "../history/counts.ts";
import { writeSamples } from "../history/write.ts";
import { readSavedMailServer, saveMailServer } from "../mail/settings.ts";
import { withClient } from "../session.ts";
import { inTransaction, openStore, type Store } from "../store.ts";
import { createEmptyTestDatabase, createTestDatabase, type TestDatabase } from "../testing.ts";
import { restoreBackup } from "./restore.ts";
import { writeBackup } from "./write.ts";

const SECRET = "the first secret";
const AWKWARD = "tab\t newline\n return\r \\. \\N 😀";
const MAIL = { url: "smtp://user:mail-password@127.0.0.1:25", from: "alerts@example.com" };
const FROM_MS = Math.floor(Date.now() / 60_000) * 60_000 - 120_000;
const COUNTS = {
  calls: 7,
  hits: 3,
  doubtful: 0,
  bypasses: 0,
  refreshes: 0,
  callTimeUs: 900,
  executions: 4,
  backendTimeUs: 800,
  cpuUs: 600,
  cpuExecutions: 4,
  rowsSent: 4,
  rowsExamined: 40,
  errors: 0,
};

let folder: string;
let path: string;
let source: TestDatabase;

async function withStore<T>(databaseUrl: string, secret: string, work: (store: Store) => Promise<T>) {
  const store = await openStore({ databaseUrl, secret });
  return work(store).finally(() => store.close());
}

function addSamples({ pool }: Store, fromMs: number) {
  const queries = [{ ...COUNTS, queryId: 1, histogram: new Map([[100, 4]]) }];
  return inTransaction(pool, (sql) =>
    writeSamples(sql, { clusterId: 1, fromMs, toMs: fromMs + 5000, queries, placements: [], nodes: [] }),
  );
}

/** Every row, index and constraint, read without the backup's own idea of what the tables are. */
function contents(url: string) {
  return withClient(url, async (client) => {
    const ours = "schemaname IN ('public', 'history') AND tablename <> '_prisma_migrations'";
    const { rows } = await client.query(`
      SELECT format('%I.%I', schemaname, tablename) AS name, query_to_xml(
        format('SELECT t::text FROM %I.%I t ORDER BY 1', schemaname, tablename), true, false, '')::text AS value
      FROM pg_tables WHERE ${ours}
      UNION ALL SELECT indexname, indexdef FROM pg_indexes WHERE ${ours}
      UNION ALL SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'
      ORDER BY 1, 2`);
    return rows;
  });
}

/** Owned by an account that is no superuser, as on a hosted PostgreSQL. */
async function emptyTarget() {
  const { url, drop } = await createEmptyTestDatabase();
  onTestFinished(drop);
  const target = new URL(url);
  const name = target.pathname.slice(1);
  await withClient(url, (client) =>
    client.query(`CREATE ROLE ${name} LOGIN PASSWORD 'owner'; ALTER DATABASE ${name} OWNER TO ${name}`),
  );
  return Object.assign(target, { username: name, password: "owner" }).href;
}

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "cachedeck-backup-"));
  path = join(folder, "first.backup");
  source = await createTestDatabase();
  await withStore(source.url, SECRET, async (store) => {
    const node = {
      name: AWKWARD,
      engine: "mysql",
      host: "db",
      port: 3306,
      user: "u",
      tls: {},
      sealedPassword: store.secrets.seal("node-password"),
    };
    const queries = {
      createMany: {
        data: Array.from({ length: 2000 }, (_, n) => ({
          schema: "",
          fingerprint: `${n}`,
          text: AWKWARD,
          accounts: [AWKWARD],
        })),
      },
    };
    await store.prisma.cluster.create({ data: { name: "shop", nodes: { create: node }, queries } });
    await saveMailServer(store.prisma, store.secrets, MAIL);
    await addSamples(store, FROM_MS);
  });
  await writeBackup(source.url, path);
});
afterAll(() => Promise.all([source.drop(), rm(folder, { recursive: true })]));

test("a restore has every row, history included, and carries on from there", async () => {
  const databaseUrl = await emptyTarget();
  await restoreBackup({ databaseUrl, path, secret: SECRET });
  expect(await contents(databaseUrl)).toEqual(await contents(source.url));

  await withStore(databaseUrl, SECRET, async (store) => {
    expect(await store.prisma.cluster.create({ data: { name: "next" } })).toMatchObject({ id: 2 });
    await addSamples(store, FROM_MS + 5000);
    const counts = await readQueryCounts(store.pool, { clusterId: 1, fromMs: FROM_MS, toMs: FROM_MS + 10_000 });
    expect(counts.get(1)).toMatchObject({ calls: 14, hits: 6 });
  });
});

test("under another secret it wants the former one, and then encrypts the passwords again", async () => {
  const target = { databaseUrl: await emptyTarget(), path, secret: "another secret" };
  await expect(restoreBackup(target)).rejects.toThrow(/Node.sealedPassword, Setting.value.*another secret/);
  expect(await contents(target.databaseUrl)).toEqual([]);

  await restoreBackup({ ...target, formerSecret: SECRET });
  await withStore(target.databaseUrl, target.secret, async (store) => {
    expect(store.secrets.open((await store.prisma.node.findFirstOrThrow()).sealedPassword)).toBe("node-password");
    expect(await readSavedMailServer(store)).toEqual(MAIL);
  });
});

test("a backup that holds its secret needs nothing else", async () => {
  const whole = join(folder, "whole.backup");
  await writeBackup(source.url, whole, SECRET);
  expect(await restoreBackup({ databaseUrl: await emptyTarget(), path: whole, secret: "new" })).toMatchObject({
    unreadable: [],
  });
});

test("data is overwritten only when asked, and never by a damaged file", async () => {
  const target = { databaseUrl: await emptyTarget(), path, secret: SECRET };
  await restoreBackup(target);
  await withClient(target.databaseUrl, (client) => client.query(`UPDATE "Cluster" SET name = 'edited'`));
  const edited = await contents(target.databaseUrl);
  await expect(restoreBackup(target)).rejects.toThrow(/--replace/);

  const bytes = await readFile(path);
  const wrongChecksum = Buffer.from(bytes).fill(0, bytes.length - 8, bytes.length - 4);
  for (const damaged of [bytes.subarray(0, bytes.length / 2), wrongChecksum, "SELECT 1", ""]) {
    await writeFile(join(folder, "damaged"), damaged);
    await expect(restoreBackup({ ...target, path: join(folder, "damaged"), replace: true })).rejects.toThrow(/damaged/);
  }
  expect(await contents(target.databaseUrl)).toEqual(edited);

  await restoreBackup({ ...target, replace: true });
  expect(await contents(target.databaseUrl)).toEqual(await contents(source.url));
});

test("a backup never replaces a file", async () => {
  await expect(writeBackup(source.url, path)).rejects.toThrow(/exists already/);
});
