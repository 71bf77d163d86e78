/** The file has no mark. It opens with the place of its root table, which has from 5 to 12 fields listed just before it. */
export function isSameDiff(bytes: Uint8Array): boolean {
  const [root = 0] = bytes;
  const size = bytes[root] ?? 0;
  const isZero = (at: number): boolean => [1, 2, 3].every((next) => bytes[at + next] === 0);
  return size >= 14 && size <= 28 && bytes[root - size] === size && isZero(0) && isZero(root);
}
