import { type QueryClient, useQueryClient } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";
import { isLive, reloadIfSignedOut, trpcClient } from "./client.tsx";
import { createPacer } from "./pacer.ts";

const CHANGE_GAP_MS = 250;
const SAMPLES_GAP_MS = 1000;
const OTHER_CLUSTER_GAP_MS = 10_000;
/** Signals can be lost, and stop when control does. */
const QUIET_GAP_MS = 15_000;
/** One slow read must not hold up the others for longer. */
const PATIENCE_MS = 2000;
const RECONNECT_MS = 2000;

/** A read under way may be older than the signal, so it is left to finish and then made again. */
async function refresh(client: QueryClient): Promise<void> {
  const join = { cancelRefetch: false };
  const underWay = client.getQueryCache().findAll({ predicate: isLive, fetchStatus: "fetching" });
  await client.invalidateQueries({ predicate: isLive }, join);
  await client.invalidateQueries({ predicate: (query) => underWay.includes(query) }, join);
}

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/**
 * Keeps the queries on screen fresh over the page's one event stream, and says whether that is connected.
 * A hidden tab lets go of its stream, since a browser has only six connections to a host.
 */
export function useLive(clusterId: number | undefined): boolean {
  const queryClient = useQueryClient();
  const [connected, setConnected] = useState(true);
  const visible = useSyncExternalStore(
    onVisibilityChange,
    () => !document.hidden,
    () => false,
  );
  const gapFor = useEffectEvent((signal: { topic: string; clusterId?: number }): number => {
    const elsewhere = signal.clusterId !== undefined && signal.clusterId !== clusterId;
    if (elsewhere && (signal.topic === "samples" || signal.topic === "found")) return OTHER_CLUSTER_GAP_MS;
    return signal.topic === "samples" ? SAMPLES_GAP_MS : CHANGE_GAP_MS;
  });

  useEffect(() => {
    if (!visible) return;
    const pacer = createPacer(async () => {
      pacer.request(QUIET_GAP_MS);
      await Promise.race([refresh(queryClient), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
    });
    let retry: ReturnType<typeof setTimeout> | undefined;
    let stream = connect();

    function connect(): { unsubscribe(): void } {
      let opened = false;
      // The server ends each stream after a minute, so only one that never opened means trouble.
      const reconnect = (): void => {
        stream.unsubscribe();
        setConnected(opened);
        clearTimeout(retry);
        retry = setTimeout(
          () => {
            stream = connect();
          },
          opened ? 0 : RECONNECT_MS,
        );
      };
      return trpcClient.live.subscribe(undefined, {
        onStarted() {
          opened = true;
          setConnected(true);
          pacer.request(SAMPLES_GAP_MS);
        },
        onData: (signal) => pacer.request(gapFor(signal)),
        onConnectionStateChange: ({ error }) => error && reconnect(),
        onError(error) {
          opened = false;
          reloadIfSignedOut(error);
          reconnect();
        },
      });
    }

    return () => {
      stream.unsubscribe();
      clearTimeout(retry);
      pacer.stop();
    };
  }, [queryClient, visible]);

  return connected;
}
