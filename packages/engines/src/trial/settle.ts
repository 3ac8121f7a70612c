import { setTimeout as sleep } from "node:timers/promises";

const ATTEMPTS = 10;
const PAUSE_MS = 10;

/** Servers count a statement just after they answer it. Gives the first reading that is complete, or else the last. */
export async function readSettled<Reading>(
  read: () => Promise<Reading>,
  isComplete: (reading: Reading) => boolean,
): Promise<Reading> {
  for (let attempt = 1; ; attempt++) {
    const reading = await read();
    if (isComplete(reading) || attempt === ATTEMPTS) return reading;
    await sleep(PAUSE_MS * attempt);
  }
}
