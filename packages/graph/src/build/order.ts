import { invalid } from '../errors';

/**
 * Yields each item that `roots` need once, after its own sources. It is not recursive, since a network may be deeper
 * than the call stack.
 */
export function* sourcesFirst<T>(
  roots: T[],
  sourcesOf: (item: T) => T[],
  onCycle: (item: T) => never = () => invalid('the graph has a cycle'),
): Generator<T> {
  const [begun, done, pending] = [new Set<T>(), new Set<T>(), roots.toReversed()];
  for (let item = pending.pop(); item !== undefined; item = pending.pop()) {
    if (done.has(item)) continue;
    const missing = sourcesOf(item).filter((source) => !done.has(source));
    if (missing.length === 0) {
      done.add(item);
      yield item;
      continue;
    }
    if (begun.has(item)) onCycle(item);
    begun.add(item);
    for (const each of [item, ...missing.reverse()]) pending.push(each);
  }
}
