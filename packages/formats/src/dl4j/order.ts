import { invalid } from '@inferloom/graph/errors';
import { groupBy } from '../tables';

/** The order in which a Java `HashSet` gives these numbers back, when they were added in this order. */
function asHashSet(numbers: number[]): number[] {
  let size = 16;
  const bucket = (number: number): number => (number ^ (number >>> 16)) & (size - 1);
  for (const [index, number] of numbers.entries()) {
    // A small table also doubles when a ninth number lands in one bucket.
    if (size < 64 && numbers.slice(0, index).filter((other) => bucket(other) === bucket(number)).length >= 8) size *= 2;
    if (index + 1 > 0.75 * size) size *= 2;
  }
  return numbers.toSorted((a, b) => bucket(a) - bucket(b));
}

/**
 * Sorts a graph as DL4J does for a file that stores no order. The parameters lie in that order, so any other would swap
 * the weights of branches. `sources` has the inputs first, and then the vertices as the file has them.
 */
export function topologicalOrder(sources: Map<string, string[]>): string[] {
  const names = [...sources.keys()];
  const waiting = [...sources.values()].map((each) => new Set(each));
  const readers = groupBy(waiting.keys(), (number) => [...(waiting[number] as Set<string>)]);

  const queue = names.filter((_, number) => waiting[number]?.size === 0);
  for (const done of queue) {
    for (const reader of asHashSet(readers.get(done) ?? [])) {
      const own = waiting[reader] as Set<string>;
      if (own.delete(done) && own.size === 0) queue.push(names[reader] as string);
    }
  }
  return queue.length === names.length ? queue : invalid('its vertices form a cycle, or read one that is not there');
}
