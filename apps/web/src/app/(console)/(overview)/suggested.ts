/** The length of the ranking that the Overview reads. */
export const MOST_SUGGESTED = 25;
