const MODULUS = 2_147_483_647;

/** Fractions between 0 and 1, the same ones each time, so that one sample always gives one forecast. */
export function fixedDraws(): () => number {
  let state = 123_456_789;
  return () => {
    state = (state * 48_271) % MODULUS;
    return state / MODULUS;
  };
}
