import type { NodeTarget } from "@cachedeck/core/fleet/node";
import type { NodeAccess } from "@cachedeck/db/fleet/commands";
import { ENGINES } from "@cachedeck/engines/connect";
import type { NodeConnection } from "@cachedeck/engines/engine";
import type { Services } from "../services.ts";

const TIMEOUT_MS = 5000;

export interface Access extends NodeAccess {
  /** The pool's DNS name, on one of its members. */
  serverName?: string;
}

export function targetOf({ store }: Services, access: Access): NodeTarget {
  const { host, port, user, schema, tls, serverName } = access;
  return { host, port, user, schema, tls, serverName, password: store.secrets.open(access.sealedPassword) };
}

export function connectTo(services: Services, access: Access, observeOnly: boolean): Promise<NodeConnection> {
  return ENGINES[access.engine](targetOf(services, access), {
    installationId: services.installationId,
    observeOnly,
    enableCpuTiming: access.enableCpuTiming,
    enableSampling: access.enableSampling,
    timeoutMs: TIMEOUT_MS,
  });
}
