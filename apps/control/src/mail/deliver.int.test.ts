import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createTestCaller } from "@cachedeck/api/testing";
import { enqueueMail } from "@cachedeck/db/mail/outbox";
import type { Store } from "@cachedeck/db/store";
import { openTestStore } from "@cachedeck/db/testing";
import { type Mailpit, startMailpit } from "@cachedeck/lab/servers/mailpit";
import { freePort } from "@cachedeck/lab/system/ports";
import { pino } from "pino";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openScene } from "../alerts/testing.ts";
import { deliverMail } from "./deliver.ts";

const stopping = new AbortController();
const posts = [];
/** Answers with the status that the path names. */
const receiver = createServer(async (request, response) => {
  posts.push({ path: request.url, body: await json(request) });
  response.writeHead(Number(request.url.slice(1, 4)), { location: "/200/elsewhere" }).end();
});
let store: Store;
let mailpit: Mailpit;
let api: ReturnType<typeof createTestCaller>["alerts"];
let origin: string;
let replicas: Promise<void>[];

beforeAll(async () => {
  [store, mailpit] = await Promise.all([
    openTestStore(),
    startMailpit(),
    once(receiver.listen(0, "127.0.0.1"), "listening"),
  ]);
  origin = `http://127.0.0.1:${receiver.address().port}`;
  api = createTestCaller(store, "admin").alerts;
  const env = { SMTP_URL: mailpit.smtpUrl, SMTP_FROM: "env@example.com", CACHEDECK_URL: "https://deck.example.com/" };
  replicas = [1, 2].map(() => deliverMail({ store, log: pino() }, env, stopping.signal));
});
afterAll(async () => {
  stopping.abort();
  await Promise.all(replicas);
  receiver.close();
  await Promise.all([store.close(), mailpit.stop()]);
});

const stored = async (table) => JSON.stringify((await store.pool.query(`SELECT * FROM "${table}"`)).rows);

test("two replicas send each letter once, and erase its body", async () => {
  const subjects = Array.from({ length: 10 }, (_, index) => `Invitation ${index}`);
  await Promise.all(
    subjects.map((subject) => enqueueMail(store, { to: ["new@example.com"], subject, text: "A link" })),
  );
  await expect.poll(() => store.prisma.outboxMessage.count({ where: { state: "sent", sealedContent: null } })).toBe(10);
  expect((await mailpit.messages()).map(({ subject }) => subject).sort()).toEqual(subjects);
});

test("saved settings replace the environment's, keep their password secret, and a test reports their fault", async () => {
  await expect.poll(async () => (await api.mail.get()).current?.source).toBe("environment");
  const host = `127.0.0.1:${await freePort()}`;
  await api.mail.set({ url: `smtp://deck:hunter2@${host}`, from: "saved@example.com" });
  expect(await api.mail.get()).toEqual({
    current: { source: "settings", server: `smtp://deck@${host}`, from: "saved@example.com" },
  });
  await expect(api.mail.test({})).rejects.toThrow(/ECONNREFUSED/);
  for (const table of ["Setting", "Event", "OutboxMessage"]) expect(await stored(table)).not.toContain("hunter2");

  await api.mail.remove();
  await api.mail.test({});
  expect((await mailpit.messages()).at(-1)).toMatchObject({
    from: "env@example.com",
    to: ["admin@example.com"],
    subject: "[Cachedeck] Test message",
  });
});

test.each([
  [{ url: "mail.example.com:25" }, "Write smtp://"],
  [{ url: "smtp://127.0.0.1?sendmail=true" }, "The options allowed"],
  [{ from: "a@example.com\r\nBcc: b@example.com" }, "Write an address"],
])("mail settings with %j are refused", async (fault, message) => {
  await expect(api.mail.set({ url: mailpit.smtpUrl, from: "deck@example.com", ...fault })).rejects.toThrow(message);
});

test("a webhook gets an alert in Slack's form with SQL as text, and its address stays secret", async () => {
  await api.webhooks.set({ name: "Chat", url: `${origin}/200/T0KEN` });
  const scene = await openScene(store, mailpit, { sql: "SELECT `<!channel>` FROM t" });
  await scene.run(50, (poll) => [250, poll < 6 ? 225 : 0]);
  await expect.poll(() => posts.length).toBe(1);
  const [{ path, body }] = posts.splice(0);
  expect(path).toBe("/200/T0KEN");
  expect(body.text).toContain("SELECT `&lt;!channel&gt;` FROM t");
  const formatted = body.blocks.filter(({ text }) => text.type === "mrkdwn").map(({ text }) => text.text);
  expect(formatted).toEqual([
    expect.stringMatching(/^<https:\/\/deck.example.com\/queries\/\S+\|Open the query> · <\S+\|Silence>$/),
  ]);
  expect(await api.webhooks.list()).toEqual({ items: [{ name: "Chat", origin }] });
  for (const table of ["Webhook", "Event"]) expect(await stored(table)).not.toContain("T0KEN");
});

test.each([
  [307, "Redirects are not followed"],
  [404, "answered 404"],
])("a webhook that answers %i fails its test, and is called once", async (status, message) => {
  await api.webhooks.set({ name: "Chat", url: `${origin}/${status}` });
  await expect(api.webhooks.test({ name: "Chat" })).rejects.toThrow(message);
  expect(posts.splice(0).map(({ path }) => path)).toEqual([`/${status}`]);
});
