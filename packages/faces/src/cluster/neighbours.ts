import type { NeighbourIndex } from '@inferloom/search/neighbour-index';
import { roughDotWith } from '@inferloom/search/rough-dot';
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
  #lists = new Map<Group, Group[]>();
  readonly #scores = new Float64Array(MAX_NEIGHBOURS + 1);

  constructor(index: NeighbourIndex<Group>, threshold: number) {
    this.#index = index;
    this.#threshold = threshold;
  }

  /** Adds the round's groups to the index. */
  *add(groups: Group[]): Generator<void> {
    const means = groups.map(({ mean }) => mean);
    this.#lists = yield* this.#index.setAll(groups, means, this.#threshold);
  }

  /** The nearest group that this one may merge with, if one reaches the threshold. */
  nearest(group: Group): Scored<Group> | undefined {
    if (this.#index.isExact)
      return this.#index.best(group.mean, 1, this.#threshold, (other) => mayLink(group, other))[0];
    const listed = this.#lists.get(group);
    if (!listed) return undefined;
    // An insertion sort, since the lists are short and this is the inner loop.
    const kept: Group[] = [];
    const scores = this.#scores;
    const scoreOf = roughDotWith(group.mean);
    for (const entry of listed) {
      const other = latest(entry);
      if (other === group || kept.includes(other)) continue;
      const score = scoreOf(other.mean);
      if (score < this.#threshold || !mayLink(group, other)) continue;
      let at = kept.length;
      for (; at > 0 && (scores[at - 1] as number) < score; at--) {
        kept[at] = kept[at - 1] as Group;
        scores[at] = scores[at - 1] as number;
      }
      kept[at] = other;
      scores[at] = score;
      if (kept.length > MAX_NEIGHBOURS) kept.pop();
    }
    this.#lists.set(group, kept);
    // A chain is sure to end only if it goes by exact scores.
    const nearest = kept[0] && { key: kept[0], score: dot(group.mean, kept[0].mean) };
    return nearest && nearest.score >= this.#threshold ? nearest : undefined;
  }

  /** A large index lacks the merged group until the next round adds it. */
  noteMerge(merged: Group, gone: Group): void {
    this.#index.delete(gone);
    if (this.#index.isExact) this.#index.set(merged, merged.mean);
    else this.#index.delete(merged);
    this.#lists.set(merged, (this.#lists.get(merged) ?? []).concat(this.#lists.get(gone) ?? []));
    this.#lists.delete(gone);
  }
}
