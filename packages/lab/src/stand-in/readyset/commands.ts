import { type Cell, okAnswer, rowsAnswer, SqlError } from "../wire/answers.ts";
import { Link } from "../wire/link.ts";
import type { Login } from "../wire/listener.ts";
import type { Upstream } from "../wire/upstream.ts";
import { describePolicy, NAME, parseCreate, unquote } from "./grammar.ts";
import { type ReadysetNode, recordOf } from "./node.ts";
import { type Shape, shapeOf } from "./shape.ts";

export interface Context {
  node: ReadysetNode;
  login: Login;
  upstream: Upstream;
  lastDestination: string;
}

/** `null` passes the statement on to MySQL, as Readyset does with whatever it cannot parse. */
type Handler = (context: Context, ...groups: (string | undefined)[]) => Promise<Buffer | null> | Buffer | null;

const VERSION = "stable-260528-stand-in";
const SHALLOW_ONLY = "Operation unsupported: shallow-only mode";
const KIND = "(?:(DEEP|SHALLOW) )?";
const WHERE_ID = "(?: WHERE query_id ?= ?'(\\w*)')?";

export function readysetError(message: string): SqlError {
  return new SqlError(1105, "HY000", message);
}

export function describeServerError({ sqlState, code, message }: SqlError): string {
  return `Server error: \`ERROR ${sqlState} (${code}): ${message}'`;
}

function pattern(words: string): RegExp {
  return new RegExp(`^${words.replaceAll(" ?", "\\s*").replaceAll(" ", "\\s+")}$`, "is");
}

const isDeep = (kind = ""): boolean => kind.toUpperCase() === "DEEP";

const COMMANDS: [RegExp, Handler][] = [
  [pattern("(CREATE .*CACHE .+)"), createCache],
  [pattern(`EXPLAIN CREATE ${KIND}CACHE FROM (.+)`), explainCreate],
  [pattern(`SHOW PROXIED (SUPPORTED )?${KIND}QUERIES${WHERE_ID}(?: LIMIT (\\d+))?`), showProxied],
  [pattern(`SHOW ${KIND}CACHES${WHERE_ID}`), showCaches],
  [pattern("SHOW READYSET STATUS"), showStatus],
  [
    pattern("SHOW READYSET VERSION"),
    () => rowsAnswer(["Readyset", "Version Information"], [["release version", VERSION]]),
  ],
  [pattern("SHOW READYSET (?:ALL )?TABLES"), () => rowsAnswer(["table", "status", "description"], [])],
  [pattern("SELECT @@version_comment(?: LIMIT 1)?"), () => rowsAnswer(["@@version_comment"], [["Readyset"]])],
  [
    pattern("SHOW CONNECTIONS"),
    ({ node }) =>
      rowsAnswer(
        ["client_addr", "username"],
        [...node.clients].map(({ client, user }) => [`${client.host}:${client.port}`, user]),
      ),
  ],
  [
    pattern("EXPLAIN LAST STATEMENT"),
    ({ lastDestination }) => rowsAnswer(["Query_destination", "Readyset_error"], [[lastDestination, "ok"]]),
  ],
  [pattern(`DROP CACHE (${NAME})`), ({ node }, name = "") => okAnswer(node.caches.drop(unquote(name)) ? 1 : 0)],
  [pattern(`DROP ALL ${KIND}CACHES`), done(({ node }, kind) => isDeep(kind) || node.caches.dropAll())],
  [
    pattern("DROP ALL PROXIED QUERIES"),
    done(({ node }) => {
      for (const record of node.queries.values()) record.support = null;
    }),
  ],
  [
    pattern("FLUSH ALL SHALLOW CACHES"),
    done(({ node }) => {
      for (const cache of node.caches.byId.values()) cache.flush();
    }),
  ],
  [
    pattern(`FLUSH CACHE (${NAME})`),
    done(({ node }, name = "") => {
      const cache = node.caches.named(unquote(name));
      if (cache === undefined) throw readysetError(`Could not find view ${unquote(name)}`);
      cache.flush();
    }),
  ],
  [
    pattern("ALTER READYSET (?:(ENTER)|EXIT) MAINTENANCE MODE"),
    done(({ node }, enter) => {
      node.inMaintenance = enter !== undefined;
    }),
  ],
];

function done(act: (...args: Parameters<Handler>) => unknown): Handler {
  return (...args) => {
    act(...args);
    return okAnswer();
  };
}

/** Answers one of Readyset's own statements, or gives `null`. */
export async function runCommand(context: Context, sql: string): Promise<Buffer | null> {
  const statement = sql.trim().replace(/;$/, "");
  for (const [syntax, handler] of COMMANDS) {
    const match = syntax.exec(statement);
    if (match) return handler(context, ...match.slice(1));
  }
  return null;
}

const isId = (source: string): boolean => /^q_[\da-f]+$/.test(source);

function resolve({ node, upstream }: Context, source: string): Shape | null {
  if (isId(source)) {
    const record = node.queries.get(source);
    if (!record?.support && !node.caches.byId.has(source)) throw readysetError(`No query known by id ${source}`);
    return record?.shape ?? node.caches.byId.get(source)?.definition.shape ?? null;
  }
  if (/^(INSERT|UPDATE|DELETE)\b/i.test(source)) throw readysetError(`Query failed to parse: ${source}`);
  return shapeOf(source, upstream.schema);
}

/** A shallow cache is possible when MySQL can prepare the query with every value made a parameter. */
async function findObstacle({ node, upstream }: Context, shape: Shape): Promise<string | null> {
  const { reply, statement } = await upstream.prepare(node.backend, shape.template);
  if (statement) upstream.closeStatement(statement.id);
  return reply.error && describeServerError(reply.error);
}

async function createCache(context: Context, sql = ""): Promise<Buffer | null> {
  const create = parseCreate(sql);
  const shape = create && resolve(context, create.source);
  if (!create || !shape) return null;
  if (create.deep) throw readysetError(SHALLOW_ONLY);
  const obstacle = await findObstacle(context, shape);
  if (obstacle) throw readysetError(`CREATE CACHE failed: ${obstacle}`);
  const name = create.name ?? shape.id;
  context.node.caches.create({ name, shape, policy: create.policy }, { durable: !isId(create.source) });
  recordOf(context.node, shape).support = "pending";
  return rowsAnswer(["query_id", "name", "query", "cache_type"], [[shape.id, name, shape.text, "shallow"]]);
}

async function explainCreate(context: Context, kind?: string, source = ""): Promise<Buffer | null> {
  const shape = resolve(context, source);
  if (shape === null) return null;
  let verdict = "cached";
  if (!context.node.caches.byId.has(shape.id)) {
    if (isDeep(kind)) throw readysetError(SHALLOW_ONLY);
    const obstacle = await findObstacle(context, shape);
    verdict = obstacle === null ? "yes" : `no: ${obstacle}`;
  }
  return rowsAnswer(["query_id", "query", "readyset_supported"], [[shape.id, shape.text, verdict]]);
}

function showProxied({ node }: Context, supported?: string, kind?: string, id?: string, limit?: string): Buffer {
  const rows = [...node.queries.values()]
    .filter(({ shape, support }) => support !== null && !node.caches.byId.has(shape.id) && !isDeep(kind))
    .filter(({ shape, support }) => (!supported || support === "yes") && (id === undefined || id === shape.id))
    .sort((a, b) => b.upstream.count - a.upstream.count)
    .slice(0, limit === undefined ? undefined : Number(limit))
    .map(({ shape, support, upstream }): Cell[] => [shape.id, shape.text, support, BigInt(upstream.count)]);
  return rowsAnswer(["query_id", "query", "readyset_supported", "count"], rows);
}

function showCaches({ node }: Context, kind?: string, id?: string): Buffer {
  const rows = [...node.caches.byId.values()]
    .filter(({ definition }) => !isDeep(kind) && (id === undefined || id === definition.shape.id))
    .map(({ definition: { name, shape, policy } }) => {
      return [shape.id, name, shape.text, describePolicy(policy), String(recordOf(node, shape).cached.count)];
    });
  return rowsAnswer(["query_id", "name", "query", "properties", "count"], rows);
}

async function showStatus({ node, login }: Context): Promise<Buffer> {
  const link = await Link.open(node.backend, { ...login, ...node.account }).catch(() => null);
  link?.close();
  const startedAt = `${new Date(node.startedAtMs).toISOString().slice(0, 19).replace("T", " ")} UTC`;
  return rowsAnswer(
    ["Variable_name", "Value"],
    Object.entries({
      "Database Connection": link ? "Connected" : "Unreachable",
      "Connection Count": String(node.clients.size),
      Status: node.inMaintenance ? "Maintenance Mode" : "Online",
      "Replication Status": "Disabled",
      "Last started Controller": startedAt,
      "Last completed snapshot": startedAt,
      "Last started replication": "NULL",
      "Enabled Features": "None",
    }),
  );
}
