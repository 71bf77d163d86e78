import type { NeighbourIndex } from '@inferloom/search/neighbour-index';
import { dot } from '@inferloom/search/similarity';
import { type Cluster, clusterOf, type Group, joinGroups, latest } from './groups';
import { mayLink, Neighbours } from './neighbours';

export interface Linkage {
  index: NeighbourIndex<Group>;
  threshold: number;
  /** Makes one cluster of two. */
  join(a: Cluster, b: Cluster): void;
}

/** Adds the groups to the index, and finds their neighbours. It changes no group, and an abort leaves them out again. */
export function* findNeighbours(groups: Group[], linkage: Linkage, signal?: AbortSignal): Generator<void, Neighbours> {
  const { index, threshold } = linkage;
  const leaveOut = (): void => {
    for (const group of groups) index.delete(group);
  };
  leaveOut();
  yield* index.prepare(groups.map(({ mean }) => mean));
  const neighbours = new Neighbours(index, threshold);
  for (const _ of neighbours.add(groups)) {
    if (signal?.aborted) break;
    yield;
  }
  if (signal?.aborted) leaveOut();
  signal?.throwIfAborted();
  return neighbours;
}

/**
 * Merges the new groups with each other and with those of the index, the most alike first, while the mean cosine
 * between two reaches the threshold. What a round has merged looks for neighbours again, and so finds most of those
 * that an approximate search missed. Gives the groups that are new or have grown.
 */
export function* linkAverage(added: Group[], found: Neighbours, linkage: Linkage): Generator<void, Set<Group>> {
  let [open, neighbours] = [added, found];
  const touched = new Set(added);
  while (open.length > 0) {
    const merged = new Set<Group>();
    for (const start of open) yield* followChain(start, neighbours, linkage, merged);
    for (const group of merged) touched.add(group);
    const left = new Set([...open, ...merged].map(latest));
    // Where most were a few people's faces, those crowded the search, so it is repeated for all.
    open = [...(left.size <= open.length / 8 ? left : merged)];
    neighbours = yield* findNeighbours(open, linkage);
  }
  return new Set([...touched].map(latest));
}

/**
 * Follows nearest neighbours to two groups that are each other's nearest, and merges them, until `start` has none. A
 * merger is never nearer than the nearer of its parts, so the result is that of always merging the closest pair.
 */
function* followChain(start: Group, neighbours: Neighbours, linkage: Linkage, merged: Set<Group>): Generator<void> {
  const chain = [start];
  while (chain.length > 0) {
    const top = latest(chain.pop() as Group);
    const previous = latest(chain.at(-1) ?? top);
    const nearest = neighbours.nearest(top);
    // Ties go to the previous group, or the chain could circle.
    const floor = nearest?.score ?? linkage.threshold;
    if (nearest?.key === previous || (mayLink(top, previous) && dot(top.mean, previous.mean) >= floor)) {
      linkage.join(clusterOf(previous), clusterOf(top));
      const group = joinGroups(previous, top);
      const gone = group === top ? previous : top;
      neighbours.noteMerge(group, gone);
      merged.add(group).delete(gone);
      // The start stays, and then stands for the group that it has become part of.
      if (chain.length > 1) chain.pop();
      yield;
    } else if (nearest) chain.push(top, nearest.key);
  }
}
