import { getOrInsert } from '@inferloom/core/collections';
import type { NeighbourIndex } from '@inferloom/search/neighbour-index';
import { dot } from '@inferloom/search/similarity';
import type { Scored } from '@inferloom/search/vector-table';
import { clusterOf, type Group, latest, mayJoin } from './groups';

/** What a group keeps of its neighbours, which bounds the time and memory for a person in thousands of photos. */
const MAX_NEIGHBOURS = 12;

export const mayLink = (a: Group, b: Group): boolean => a !== b && mayJoin(clusterOf(a), clusterOf(b));

/**
 * Finds a group's nearest for one round of linkage. A small index is asked each time. A large one is asked once for
 * each group of the round, and a merged group inherits both lists: what is near their mean is near one of the two.
 */
export class Neighbours {
  readonly #index: NeighbourIndex<Group>;
  readonly #threshold: number;
  readonly #lists = new Map<Group, Group[]>();

  constructor(index: NeighbourIndex<Group>, threshold: number) {
    this.#index = index;
    this.#threshold = threshold;
  }

  /** Adds groups to the index. */
  *add(groups: Group[]): Generator<void> {
    const means = groups.map(({ mean }) => mean);
    yield* this.#index.setAll(groups, means, this.#threshold, (group, near) => {
      // Only later groups name this one, so its list is still empty.
      this.#lists.set(group, near);
      for (const other of near) this.#listOf(other).push(group);
    });
  }

  /** The nearest group that this one may merge with, if one reaches the threshold. */
  nearest(group: Group): Scored<Group> | undefined {
    const accept = (other: Group): boolean => mayLink(group, other);
    if (this.#index.isExact) return this.#index.best(group.mean, 1, this.#threshold, accept)[0];
    const listed = this.#lists.get(group);
    if (!listed) return undefined;
    const near: Scored<Group>[] = [];
    for (const key of new Set(listed.map(latest))) {
      const score = dot(group.mean, key.mean);
      if (score >= this.#threshold && accept(key)) near.push({ key, score });
    }
    near.sort((a, b) => b.score - a.score);
    const kept = near.slice(0, MAX_NEIGHBOURS).map(({ key }) => key);
    this.#lists.set(group, kept);
    return near[0];
  }

  /** A large index lacks the merged group until the next round adds it. */
  noteMerge(merged: Group, gone: Group): void {
    this.#index.delete(gone);
    if (this.#index.isExact) this.#index.set(merged, merged.mean);
    else this.#index.delete(merged);
    this.#lists.set(merged, this.#listOf(merged).concat(this.#listOf(gone)));
    this.#lists.delete(gone);
  }

  #listOf(group: Group): Group[] {
    return this.#lists.get(group) ?? getOrInsert(this.#lists, group, () => []);
  }
}
