import { useEffect, useState } from "react";

const TYPING_PAUSE_MS = 150;

/** The value as of the last pause in its changes. */
export function useDebounced<Value>(value: Value, pauseMs = TYPING_PAUSE_MS): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), pauseMs);
    return () => clearTimeout(timer);
  }, [value, pauseMs]);
  return settled;
}
