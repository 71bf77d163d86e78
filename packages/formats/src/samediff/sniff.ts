/** There is no magic number. The file starts with its root table's offset, and a vtable of 5 to 12 fields precedes that table. */
export function isSameDiff(bytes: Uint8Array): boolean {
  const [root = 0] = bytes;
  const size = bytes[root] ?? 0;
  const isZero = (at: number): boolean => [1, 2, 3].every((next) => bytes[at + next] === 0);
  return size >= 14 && size <= 28 && bytes[root - size] === size && isZero(0) && isZero(root);
}
