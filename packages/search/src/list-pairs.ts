/**
 * Lists each key's partners, from pairs of indexes into `keys`, one pair after another. Keys that are connected come
 * together, so that work on them in that order finds its data in the processor's cache.
 */
export function listPairs<Key>(pairs: number[], keys: Key[]): Map<Key, Key[]> {
  // A counting sort: pushing to many thousands of lists in random order would be a cache miss each time.
  const starts = new Uint32Array(keys.length + 1);
  for (const index of pairs) starts[index] = (starts[index] as number) + 1;
  for (let index = 1; index <= keys.length; index++)
    starts[index] = (starts[index] as number) + (starts[index - 1] as number);
  const partners = new Uint32Array(pairs.length);
  for (let at = 0; at < pairs.length; at++) {
    const index = pairs[at] as number;
    starts[index] = (starts[index] as number) - 1;
    partners[starts[index] as number] = pairs[at ^ 1] as number;
  }

  const lists = new Map<Key, Key[]>();
  const seen = new Uint8Array(keys.length);
  for (const root of pairs) {
    if (seen[root]) continue;
    seen[root] = 1;
    for (const stack = [root]; stack.length > 0; ) {
      const index = stack.pop() as number;
      const list: Key[] = [];
      for (let at = starts[index] as number; at < (starts[index + 1] as number); at++) {
        const partner = partners[at] as number;
        list.push(keys[partner] as Key);
        if (!seen[partner]) stack.push(partner);
        seen[partner] = 1;
      }
      lists.set(keys[index] as Key, list);
    }
  }
  return lists;
}
