/** Lists each key's partners in the order given, from pairs of indexes into `keys`, one pair after another. */
export function listPairs<Key>(pairs: number[], keys: Key[]): Map<Key, Key[]> {
  // A counting sort: pushing to many thousands of lists in random order would be a cache miss each time.
  const starts = new Uint32Array(keys.length + 1);
  for (const index of pairs) starts[index] = (starts[index] as number) + 1;
  for (let index = 1; index <= keys.length; index++)
    starts[index] = (starts[index] as number) + (starts[index - 1] as number);
  const partners = new Uint32Array(pairs.length);
  for (let at = pairs.length - 1; at >= 0; at--) {
    const index = pairs[at] as number;
    starts[index] = (starts[index] as number) - 1;
    partners[starts[index] as number] = pairs[at ^ 1] as number;
  }

  const lists = new Map<Key, Key[]>();
  for (let index = 0; index < keys.length; index++) {
    if (starts[index] === starts[index + 1]) continue;
    const list: Key[] = [];
    for (let at = starts[index] as number; at < (starts[index + 1] as number); at++)
      list.push(keys[partners[at] as number] as Key);
    lists.set(keys[index] as Key, list);
  }
  return lists;
}
