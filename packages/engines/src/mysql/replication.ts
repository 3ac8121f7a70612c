import type { NodeProfile } from "@cachedeck/core/fleet/node";
import type { Row, Session } from "../wire/session.ts";
import { queryIfGranted, type Server } from "./server.ts";

export interface Replication {
  /** The account may read it. */
  visible: boolean;
  status: NodeProfile["replication"];
  /** Of the channel that is furthest behind. Unknown while any is stopped. */
  lagS: number | undefined;
}

export async function readReplication(session: Session, server: Server): Promise<Replication> {
  const channels = await queryIfGranted(session, server.replicaStatusSql);
  if (!channels?.length) return { visible: channels !== null, status: null, lagS: undefined };

  const stopped = channels.find((channel) => lagOf(channel) === null);
  if (stopped) {
    // Only the number: the text of an error can quote an application's statement.
    const errno = Number(stopped.Last_SQL_Errno) || Number(stopped.Last_IO_Errno);
    const detail = `Not replicating from ${sourceOf(stopped)}${errno ? ` (error ${errno})` : ""}.`;
    return { visible: true, status: { state: "stopped", detail }, lagS: undefined };
  }
  const detail = `Replicating from ${channels.map(sourceOf).join(", ")}.`;
  const lagS = Math.max(...channels.map((channel) => Number(lagOf(channel))));
  return { visible: true, status: { state: "running", detail }, lagS };
}

function lagOf(channel: Row): string | null {
  return channel.Seconds_Behind_Source ?? channel.Seconds_Behind_Master ?? null;
}

function sourceOf(channel: Row): string {
  return `${channel.Source_Host ?? channel.Master_Host}:${channel.Source_Port ?? channel.Master_Port}`;
}
