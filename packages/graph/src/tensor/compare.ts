type Numbers = ArrayLike<number | bigint>;

/** The length of the difference, over the length of what is expected. It is infinite if the two cannot be compared. */
export function relativeError(found: Numbers, expected: Numbers): number {
  if (found.length !== expected.length) return Infinity;
  let [error, size] = [0, 0];
  for (let i = 0; i < expected.length; i++) {
    error += (Number(found[i]) - Number(expected[i])) ** 2;
    size += Number(expected[i]) ** 2;
  }
  const ratio = error === 0 ? 0 : Math.sqrt(error / size);
  return Number.isNaN(ratio) ? Infinity : ratio;
}
