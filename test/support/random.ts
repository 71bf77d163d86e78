/** A seeded generator of numbers from 0 to 1 (xorshift32). */
export function seeded(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

export function uniform(random: () => number, length: number, least: number, most: number) {
  const values = new Float32Array(length);
  for (let i = 0; i < length; i++) values[i] = least + random() * (most - least);
  return values;
}
