import { findNodes, type StoredNode } from "@cachedeck/db/fleet/nodes";
import { readInstallationId } from "@cachedeck/db/installation";
import type { Store } from "@cachedeck/db/store";
import { ENGINES } from "@cachedeck/engines/connect";
import type { ConnectOptions } from "@cachedeck/engines/engine";
import { type Finding, type Outcome, runCheck } from "./finding.ts";

/** With both switches off, connecting and reading a profile change nothing on the node. */
const READ_ONLY = { enableCpuTiming: false, enableSampling: false, timeoutMs: 5000 };

async function checkNode(
  store: Store,
  node: StoredNode,
  serverName: string | undefined,
  options: ConnectOptions,
): Promise<Outcome> {
  const target = { ...node, serverName, password: store.secrets.open(node.sealedPassword) };
  const connection = await ENGINES[node.engine](target, options);
  try {
    const { product, version, hazard, writeBlock, limits } = await connection.readProfile();
    const blocking = [hazard, options.observeOnly ? null : writeBlock].filter((problem) => problem !== null);
    const notes = [...blocking, ...limits].map(({ message, fix }) => `${message} ${fix}`);
    return {
      status: blocking.length > 0 ? "failed" : limits.length > 0 ? "warning" : "ok",
      message: [`${product} ${version} at ${node.host}:${node.port}, as ${node.user}`, ...notes].join("\n"),
    };
  } finally {
    await connection.close();
  }
}

/** Logs in to each node from this machine, as the control service does. */
export async function checkNodes(store: Store): Promise<Finding[]> {
  const installationId = await readInstallationId(store.prisma);
  const findings: Promise<Finding>[] = [];
  for (const { id: clusterId, name, observeOnly } of await store.prisma.cluster.findMany({
    orderBy: { name: "asc" },
  })) {
    const nodes = await findNodes(store.prisma, { clusterId });
    for (const node of nodes.filter(({ isPool }) => !isPool)) {
      const serverName = nodes.find(({ id }) => id === node.poolId)?.host;
      const options = { ...READ_ONLY, installationId, observeOnly };
      findings.push(runCheck(`node ${name}/${node.name}`, () => checkNode(store, node, serverName, options)));
    }
  }
  return findings.length > 0
    ? Promise.all(findings)
    : [{ check: "nodes", status: "warning", message: "None is connected yet." }];
}
