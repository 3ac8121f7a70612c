import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";
import { isLive, reloadIfSignedOut, trpcClient } from "./client.tsx";
import { createPacer } from "./pacer.ts";

const CHANGE_GAP_MS = 250;
const SAMPLES_GAP_MS = 1000;
const OTHER_CLUSTER_GAP_MS = 10_000;
/** Signals can be lost, and stop when control does. */
const QUIET_GAP_MS = 15_000;
const RECONNECT_MS = 2000;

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
    if (signal.clusterId !== undefined && signal.clusterId !== clusterId) return OTHER_CLUSTER_GAP_MS;
    return signal.topic === "samples" ? SAMPLES_GAP_MS : CHANGE_GAP_MS;
  });

  useEffect(() => {
    if (!visible) return;
    const pacer = createPacer(async () => {
      pacer.request(QUIET_GAP_MS);
      await queryClient.invalidateQueries({ predicate: isLive }, { cancelRefetch: false });
    });
    let retry: ReturnType<typeof setTimeout> | undefined;
    let stream = connect();

    function connect(): { unsubscribe(): void } {
      const reconnect = (delayMs: number): void => {
        stream.unsubscribe();
        clearTimeout(retry);
        retry = setTimeout(() => {
          stream = connect();
        }, delayMs);
      };
      return trpcClient.live.subscribe(undefined, {
        onStarted() {
          setConnected(true);
          pacer.request(SAMPLES_GAP_MS);
        },
        onData: (signal) => pacer.request(gapFor(signal)),
        onConnectionStateChange: ({ error }) => error && setConnected(false),
        onStopped: () => reconnect(0),
        onError(error) {
          reloadIfSignedOut(error);
          setConnected(false);
          reconnect(RECONNECT_MS);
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
