import { type NodeSetting, ProblemError } from "@cachedeck/core/fleet/node";
import type { Session } from "../wire/session.ts";
import { type Peers, readMembers } from "./cluster.ts";
import { readVariables, type Variables } from "./variables.ts";

const SETTINGS = [
  {
    name: "mysql-query_cache_size_MB",
    label: "Cache size",
    help: "Proxy-wide: every cache on this proxy and its cluster peers. A soft limit, which a burst can pass for seconds.",
    input: { type: "number", unit: "MB", min: 1, max: 1024 * 10240 },
  },
  {
    name: "mysql-query_cache_soft_ttl_pct",
    label: "Soft TTL",
    help: "Proxy-wide. Past this share of its TTL, one call refreshes an entry while the others still hit. 0 turns it off.",
    input: { type: "number", unit: "%", min: 0, max: 100 },
  },
] as const;

export function describeSettings(variables: Variables): NodeSetting[] {
  return SETTINGS.flatMap((setting) => {
    const value = variables[setting.name];
    return value === undefined ? [] : [{ ...setting, value }];
  });
}

export async function changeSetting(session: Session, peers: Peers, name: string, text: string): Promise<string[]> {
  const setting = SETTINGS.find((candidate) => candidate.name === name);
  if (!setting) {
    const fix = `Choose ${SETTINGS.map((known) => known.name).join(" or ")}.`;
    throw new ProblemError({ code: "unknown-setting", message: "ProxySQL has no such setting here.", fix });
  }
  const { min, max } = setting.input;
  const value = Number(text);
  if (!/^\d+$/.test(text) || value < min || value > max) {
    const fix = `Give a whole number from ${min} to ${max}.`;
    throw new ProblemError({ code: "bad-value", message: `${setting.label} cannot take that value.`, fix });
  }
  const variables = await readVariables(session);
  const onPeers = await peers.ask(await readMembers(session, variables), (peer) => pendingVariables(peer, name));
  const pending = await pendingVariables(session, name);
  for (const [peer, answer] of onPeers) {
    if (answer instanceof ProblemError) throw answer;
    pending.push(...answer.map((variable) => `${variable} on ${peer}`));
  }
  if (pending.length > 0) {
    throw new ProblemError({
      code: "pending-edits",
      message: `Someone has edited ${pending.join(", ")} without loading, and a load would publish or erase that.`,
      fix: "Load the edit, or discard it with SAVE MYSQL VARIABLES FROM RUNTIME.",
    });
  }
  // SAVE MYSQL VARIABLES TO DISK would store everyone's unsaved variables, so only this row is written there.
  const statements = [
    `UPDATE global_variables SET variable_value='${value}' WHERE variable_name='${setting.name}'`,
    "LOAD MYSQL VARIABLES TO RUNTIME",
    `INSERT OR REPLACE INTO disk.global_variables (variable_name,variable_value) VALUES ('${setting.name}','${value}')`,
  ];
  for (const statement of statements) await session.execute(statement);
  if ((await readVariables(session))[setting.name] !== String(value)) {
    const message = `The proxy did not accept ${value} for ${setting.name}.`;
    throw new ProblemError({ code: "read-back", message, fix: "Check its log." });
  }
  return statements;
}

/** Names only: some of the values are passwords. The runtime table spells 1 and 0 as true and false. */
async function pendingVariables(session: Session, except: string): Promise<string[]> {
  const rows = await session.queryArrays(
    `SELECT variable_name FROM main.global_variables m JOIN runtime_global_variables r USING (variable_name)
     WHERE variable_name LIKE 'mysql-%' AND m.variable_value<>r.variable_value
     AND lower(m.variable_value)||'='||r.variable_value NOT IN ('1=true','true=true','0=false','false=false')`,
  );
  return rows.flatMap(([name]) => (name && name !== except ? [name] : []));
}
