// A segment may run its batch in shares: on several workers, or to fit in memory.

import { concatenate } from '@inferloom/graph/tensor/move';
import type { View } from '@inferloom/graph/tensor/view';
import type { FeatureMap } from '../program/buffers';
import type { ExtentOf } from '../program/sizes';
import type { Span } from './spans';
import type { Segment } from './steps';

export interface Shares {
  batch: number;
  /** It has several items, and none depends on another. */
  isDivisible: boolean;
  /** Equal for runs whose maps have the same sizes, whatever their batch. */
  key: string;
  /** The extents in a share of so many items. */
  extentsFor(count: number): ExtentOf;
  /** The items of a root that a share reads. */
  itemsOf(root: FeatureMap, share: Span): Span;
  /** The segment's results, given those of each share. */
  join(parts: View[][]): View[];
}

export function sharesOf({ layers, roots, results }: Segment): (extentOf: ExtentOf) => Shares {
  const mixesItems = layers.some(({ kind }) => kind === 'quantise');
  // These settle the size of every map.
  const measured = [...roots, ...layers.flatMap(({ kind, output }) => (kind === 'resize' ? output : []))];
  return (extentOf) => {
    const batchOf = (map: FeatureMap): number => extentOf(map).batch;
    const batch = roots.map(batchOf).find((each) => each !== 1) ?? 1;
    // A root of one item serves every share.
    const isShared = (map: FeatureMap): boolean => batchOf(map) !== batch;
    return {
      batch,
      isDivisible: batch > 1 && !mixesItems && roots.every((root) => !isShared(root) || batchOf(root) === 1),
      key: JSON.stringify(measured.map((map) => [extentOf(map).size, isShared(map) && batchOf(map)])),
      extentsFor: (count) => (map) => ({ batch: isShared(map) ? batchOf(map) : count, size: extentOf(map).size }),
      itemsOf: (root, share) => (isShared(root) ? [0, batchOf(root)] : share),
      join: (parts) =>
        results.map((map, index) =>
          concatenate(
            (isShared(map) ? parts.slice(0, 1) : parts).map((part) => part[index] as View),
            0,
          ),
        ),
    };
  };
}
