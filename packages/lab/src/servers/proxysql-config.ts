type Entry = Record<string, string | number>;

/** What a ProxySQL starts with the first time. Rows carry the column names of the admin tables. */
export interface ProxysqlConfig {
  /** By full name, such as `mysql-threads`. */
  variables: Record<string, string>;
  tables: Record<
    "mysql_servers" | "mysql_replication_hostgroups" | "mysql_users" | "mysql_query_rules" | "proxysql_servers",
    Entry[]
  >;
}

/** The text of a proxysql.cnf. */
export function formatConfig({ variables, tables }: ProxysqlConfig): string {
  const sections = ["admin", "mysql"].map((module) => {
    const own = Object.entries(variables).filter(([name]) => name.startsWith(`${module}-`));
    return `${module}_variables=${group(own.map(([name, value]) => [name.slice(module.length + 1), value]))}`;
  });
  const lists = Object.entries(tables).map(
    ([table, rows]) => `${table}=(${rows.map((row) => group(Object.entries(row))).join(",")})`,
  );
  return `${[...sections, ...lists].join("\n")}\n`;
}

function group(entries: [string, string | number][]): string {
  return `{${entries.map(([name, value]) => `${name}=${JSON.stringify(value)};`).join(" ")}}`;
}
