import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connectApi } from "@cachedeck/cli/client/api";
import { ADMIN, ADMIN_SETTINGS, runCachedeck, startCachedeck } from "@cachedeck/cli/testing/product";
import { OBSERVED_STATEMENTS } from "@cachedeck/core/safety/conduct";
import { runSql } from "@cachedeck/lab/servers/client";
import { startMailpit } from "@cachedeck/lab/servers/mailpit";
import { startMysql } from "@cachedeck/lab/servers/mysql";
import { startProxysql } from "@cachedeck/lab/servers/proxysql";
import { startReadyset } from "@cachedeck/lab/servers/readyset";
import { keepIn } from "@cachedeck/lab/system/keep";
import { waitFor } from "@cachedeck/lab/system/wait";
import { expect, test } from "@playwright/test";

// Each has a formula's first character, markup that would make an element, and whatever else its server allows.
const MARKUP = "<img src=x>";
const ESCAPE = "\u001b[2J";
const CLUSTER = `=A1 ${MARKUP} "it's" 😀 &amp; %41 #?`;
const NODE = `@B2 ${MARKUP} "it's" 😀 \`;--`;
const SCHEMA = `+s${MARKUP}'"\\\`☃\n${ESCAPE}`;
const USER = `-u${MARKUP}'"\\☃\n${ESCAPE}`;
const ALIAS = `=cmd|${MARKUP}\\n&lt;☃ $& %_${ESCAPE}`;
const SQL = `SELECT v AS \`${ALIAS}\` FROM odd WHERE id = 1`;
/** A quote in a name garbles ProxySQL's digest, so only Readyset can cache this one. */
const QUOTED_SQL = `SELECT v AS \`${ALIAS}'"\n😀\` FROM odd WHERE v = 42`;
const NOT_SQL = `=HYPERLINK(${MARKUP}) 😀${ESCAPE}`;

const name = (text: string) => `\`${text.replaceAll("`", "``")}\``;
const hex = (text: string) => `CAST(X'${Buffer.from(text).toString("hex")}' AS TEXT)`;

test("awkward text stays text in admin SQL, pages, tooltips, mail, CSV, metrics and the terminal", async ({ page }) => {
  test.setTimeout(300_000);
  await using stack = new AsyncDisposableStack();
  const kept = keepIn(stack);
  const dataDir = stack.adopt(await mkdtemp(join(tmpdir(), "cachedeck-text-")), (path) =>
    rm(path, { recursive: true }),
  );
  const mailpit = await kept(startMailpit());
  const env = { ...ADMIN_SETTINGS, CACHEDECK_POLL_INTERVAL: "1s", SMTP_URL: mailpit.smtpUrl };
  const [mysql, { url, output }] = await Promise.all([
    startMysql().then(kept),
    startCachedeck(["--data-dir", dataDir], { env }).then(kept),
  ]);
  await mysql.query(
    `CREATE DATABASE ${name(SCHEMA)}`,
    `CREATE TABLE ${name(SCHEMA)}.odd (id INT PRIMARY KEY, v INT) SELECT 1 id, 42 v`,
    `CREATE USER ${name(USER)} IDENTIFIED BY 'password'`,
    `GRANT SELECT, CREATE TEMPORARY TABLES ON *.* TO ${name(USER)}, app`,
  );
  const [proxysql, readyset] = await Promise.all([
    startProxysql({ backends: [mysql] }).then(kept),
    startReadyset({ backend: mysql }).then(kept),
  ]);
  await proxysql.admin(
    `INSERT INTO mysql_users (username, password, default_hostgroup) VALUES (${hex(USER)}, 'password', 10)`,
    "LOAD MYSQL USERS TO RUNTIME",
  );
  const login = { user: USER, password: "password", database: SCHEMA };
  await runSql({ host: mysql.host, port: mysql.port, ...login });
  const viaProxysql = (...statements: string[]) => runSql({ ...proxysql.client, ...login }, ...statements);
  const viaReadyset = (...statements: string[]) => readyset.query(`USE ${name(SCHEMA)}`, ...statements);

  const api = connectApi(url, ADMIN.token);
  const cluster = `/clusters/${encodeURIComponent(CLUSTER)}`;
  await api("POST", "/clusters", { name: CLUSTER });
  const node = await api("POST", `${cluster}/nodes`, { name: NODE, engine: "proxysql", url: proxysql.adminUrl });
  await api("POST", `${cluster}/nodes`, { name: `${NODE} 2`, engine: "readyset", url: readyset.url });
  await api("POST", `${cluster}/nodes`, { name: `${NODE} 3`, engine: "mysql", url: mysql.monitorUrl });
  for (const refused of ["a\nb", `a${ESCAPE}`, "a\\b", "a\0b"]) {
    await expect(api("POST", "/clusters", { name: refused })).rejects.toMatchObject({ status: 400 });
  }
  await waitFor("polls", async () => (await api("GET", `${cluster}/node-totals`, { from: "now-1m" })).nodes.length > 2);

  await viaProxysql(...Array(OBSERVED_STATEMENTS).fill(SQL));
  await viaProxysql(NOT_SQL).catch(() => {});
  await viaReadyset(QUOTED_SQL, QUOTED_SQL);
  const rows = async () => (await api("GET", `${cluster}/queries`, { limit: 500 })).items;
  const rowWith = (part: string) =>
    waitFor(part, async () => (await rows()).find(({ text, proxied }) => proxied && text.includes(part)));
  const [query, quoted] = await Promise.all([rowWith("WHERE id"), rowWith("WHERE v"), rowWith("HYPERLINK")]);
  expect(query).toMatchObject({ schema: SCHEMA, accounts: [USER], text: SQL.replace("= 1", "= ?") });
  expect(quoted).toMatchObject({ schema: SCHEMA, text: QUOTED_SQL.replace("= 42", "= ?") });

  await test.step("admin SQL", async () => {
    for (const [{ id }, send] of [
      [query, () => viaProxysql(SQL, SQL)],
      [quoted, () => viaReadyset(QUOTED_SQL, QUOTED_SQL)],
    ]) {
      await waitFor("a cache", () =>
        api("PUT", `/queries/${id}/cache`, { ttl: "1m", accept: ["shared-across-users"] }),
      );
      await expect
        .poll(async () => {
          expect((await send()).map(Object.values)).toEqual([[42]]);
          return (await api("GET", `/queries/${id}/cache`)).nodes;
        })
        .toMatchObject([{ state: "serving" }]);
    }
    expect(
      await proxysql.admin("SELECT hex(username) AS user, hex(schemaname) AS db FROM runtime_mysql_query_rules"),
    ).toEqual([
      { user: Buffer.from(USER).toString("hex").toUpperCase(), db: Buffer.from(SCHEMA).toString("hex").toUpperCase() },
    ]);
  });

  await test.step("CSV", async () => {
    const { filename, text } = await api("GET", `${cluster}/queries/csv`);
    const cell = (value: string) => `,"'${value.replaceAll('"', '""')}",`;
    for (const value of [SCHEMA, USER]) expect(text).toContain(cell(value));
    expect(text).toContain(`,"'=HYPERLINK(`);
    expect(filename).toMatch(/^[\w.-]+$/);
  });

  await test.step("metrics", async () => {
    const text = await (await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${ADMIN.token}` } })).text();
    const label = (value: string) => `="${value.replaceAll(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
    for (const value of [CLUSTER, NODE, SCHEMA]) expect(text).toContain(label(value));
    const SAMPLE = /^(#.*|\w+(\{(\w+="([^"\\]|\\["\\n])*",?)*\})? \S+|)$/;
    expect(text.split("\n").filter((line) => !SAMPLE.test(line))).toEqual([]);
  });

  await test.step("the terminal", async () => {
    const cli = (...args: string[]) =>
      runCachedeck(args, { env: { CACHEDECK_URL: url, CACHEDECK_TOKEN: ADMIN.token } }).then(({ stdout }) => stdout);
    const file = join(dataDir, "caches.yaml");
    const printed = await Promise.all([
      cli("queries", "--cluster", CLUSTER),
      cli("cache", "list"),
      cli("export"),
      cli("queries", "--json"),
      cli("export", file).then(() => cli("plan", file)),
    ]);
    for (const text of printed) expect(text).not.toMatch(/(?!\n)\p{Cc}/u);
    const [queries, caches, , json, plan] = printed;
    for (const table of [queries, caches]) expect(table).toContain(ALIAS.replace("\u001b", "\\u001b"));
    expect(JSON.parse(json).items).toContainEqual(expect.objectContaining({ schema: SCHEMA, text: quoted.text }));
    expect(plan).toMatch(/No changes/);
  });

  // This makes the account's cache unsafe, so it is withdrawn and its query mailed.
  await viaProxysql("CREATE TEMPORARY TABLE odd (id INT)");
  const made = (html: string) =>
    page.evaluate((text) => new DOMParser().parseFromString(text, "text/html").querySelectorAll("img").length, html);

  await test.step("mail", async () => {
    const { subject, text, html } = await waitFor("a message", async () => (await mailpit.messages())[0]);
    expect(subject).toContain(CLUSTER);
    expect(subject).not.toMatch(/\p{Cc}/u);
    expect(text).toContain(ALIAS.replace(ESCAPE, ""));
    expect(text).not.toContain(ESCAPE);
    expect(html).toContain("&lt;img src=x&gt;\\n&amp;lt;☃");
    expect(await made(html)).toBe(0);
  });

  await test.step("pages and tooltips", async () => {
    await page.request.post(`${url}/api/auth/sign-in/email`, {
      data: { email: ADMIN.email, password: ADMIN.password },
    });
    const failures: string[] = [];
    page.on("pageerror", ({ message }) => failures.push(message));
    const shown = ALIAS.replace(ESCAPE, "");
    const { at } = await api("POST", `${cluster}/notes`, { text: NOT_SQL });
    const [from, to] = [-60_000, 60_000].map((offsetMs) => new Date(Date.parse(at) + offsetMs).toISOString());
    const screens = {
      "/queries": shown,
      "/caches": shown,
      "/fleet": NODE,
      [`/fleet/${node.id}`]: NODE,
      "/alerts": shown,
      "/activity": NODE,
      [`/queries/${query.id}?from=${from}&to=${to}`]: `-u${MARKUP}'"\\☃`,
    };
    for (const [path, text] of Object.entries(screens)) {
      await page.goto(url + path);
      await expect(page.getByRole("main")).toContainText(text);
      await expect(page.locator("img[src=x]")).toHaveCount(0);
    }
    const chart = page.getByRole("slider").first();
    await expect(async () => {
      const [min, max] = await Promise.all(["min", "max"].map((end) => chart.getAttribute(`aria-value${end}`)));
      const { width } = await chart.boundingBox();
      await chart.hover({ position: { x: Math.min((Date.parse(at) - min) / (max - min), 0.99) * width, y: 10 } });
      await expect(chart).toContainText(`=HYPERLINK(${MARKUP}) 😀`, { timeout: 1000 });
    }).toPass({ timeout: 30_000 });
    await expect(page.locator("img[src=x]")).toHaveCount(0);
    expect(failures).toEqual([]);
  });
  expect(output()).not.toMatch(/"level":[56]0|(?!\n)\p{Cc}/u);
});
