export interface GrantOptions {
  /** "MySQL" or "MariaDB". */
  product: string;
  user: string;
  /** Where the control service connects from. */
  host?: string;
  enableCpuTiming?: boolean;
  enableSampling?: boolean;
  observeOnly?: boolean;
  /** Also allow changing and resetting MariaDB's query cache, which takes SUPER. */
  manageQueryCache?: boolean;
}

/** The statements that create a monitoring account with no more rights than the options need, one to a line. */
export function monitoringGrants(options: GrantOptions): string {
  const { host = "%", enableCpuTiming = true, enableSampling = true, observeOnly, manageQueryCache } = options;
  const mariadb = options.product === "MariaDB";
  const account = `${quote(options.user)}@${quote(host)}`;
  const switchesOn = !observeOnly && (enableCpuTiming || enableSampling);
  const grants = [
    "SELECT ON performance_schema.*",
    mariadb ? "SLAVE MONITOR ON *.*" : "REPLICATION CLIENT ON *.*",
    switchesOn && "UPDATE ON performance_schema.setup_consumers",
    switchesOn && mariadb && "UPDATE ON performance_schema.setup_instruments",
    !observeOnly && mariadb && manageQueryCache && "RELOAD, SUPER ON *.*",
  ];
  // The placeholder is a syntax error until it is replaced, so pasting never creates an account with a known password.
  const password = mariadb ? "<password in quotes>" : "RANDOM PASSWORD";
  return [
    `CREATE USER ${account} IDENTIFIED BY ${password};`,
    ...grants.filter(Boolean).map((grant) => `GRANT ${grant} TO ${account};`),
  ].join("\n");
}

/** Backticks, unlike quotes, read the same in every SQL mode. */
function quote(name: string): string {
  return `\`${name.replaceAll("`", "``")}\``;
}
