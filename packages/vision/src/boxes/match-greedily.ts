/** Greedy matching: pairs each of `as` with at most one of `bs`, best first. `score` gives `undefined` for a pair that cannot be. */
export function matchGreedily<A, B>(
  as: readonly A[],
  bs: readonly B[],
  score: (a: A, b: B) => number | undefined,
): Map<A, B> {
  const possible: { a: A; b: B; value: number }[] = [];
  for (const a of as) {
    for (const b of bs) {
      const value = score(a, b);
      if (value !== undefined) possible.push({ a, b, value });
    }
  }
  const [pairs, taken] = [new Map<A, B>(), new Set<B>()];
  for (const { a, b } of possible.sort((x, y) => y.value - x.value)) {
    if (pairs.has(a) || taken.has(b)) continue;
    pairs.set(a, b);
    taken.add(b);
  }
  return pairs;
}
