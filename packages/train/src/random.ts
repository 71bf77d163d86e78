/** Gives numbers from 0 to below 1. */
export type Random = () => number;

/** The finaliser of MurmurHash3. */
function mix(bits: number): number {
  const a = Math.imul(bits ^ (bits >>> 16), 0x85eb_ca6b);
  const b = Math.imul(a ^ (a >>> 13), 0xc2b2_ae35);
  return b ^ (b >>> 16);
}

const GOLDEN = 0x9e37_79b9;

/** One seed from several whole numbers, such as the user's seed, an epoch and a partition. */
export const seedOf = (...parts: number[]): number =>
  parts.reduce((seed, part) => mix(mix(seed + GOLDEN) ^ part) ^ Math.floor(part / 2 ** 32), 0);

export function randomOf(seed: number): Random {
  let state = seedOf(seed);
  return () => {
    state = (state + GOLDEN) | 0;
    return (mix(state) >>> 0) / 2 ** 32;
  };
}

/** A copy of the indices in a random order. A number stands for the indices below it. */
export function shuffled(rows: number | Uint32Array, seed: number): Uint32Array {
  const order = typeof rows === 'number' ? new Uint32Array(rows).map((_, row) => row) : rows.slice();
  const random = randomOf(seed);
  for (let last = order.length - 1; last > 0; last--) {
    const other = Math.floor(random() * (last + 1));
    const row = order[other] as number;
    order[other] = order[last] as number;
    order[last] = row;
  }
  return order;
}
