/** The least read of the alert list that still gives its total. */
export const FIRING_COUNT = { state: "firing", limit: 1 } as const;
