// Runs the layers of one segment on a batch.

import { storageOf, type Tensor } from '@inferloom/core';
import { concatenate } from '@inferloom/graph/tensor/move';
import type { View } from '@inferloom/graph/tensor/view';
import type { FeatureMap } from '../../program/buffers';
import type { ExtentOf } from '../../program/sizes';
import type { Executable } from '../artifact';
import type { Span } from '../call';
import { inputOf, needsCare } from '../input';
import type { StoredMap } from '../layers';
import { type Plan, planRun, type Segment } from '../plan/plan';
import { cut } from '../plan/tasks';
import { boundedCache } from './cache';
import type { ThreadPool } from './pool';

/** Items of a batch go through together while their maps fit in about this much, and so share each fetch of the weights. */
const BATCH_BYTES = 16_000_000;
/** Texts come in many lengths. */
const PLANS_KEPT = 64;

/** A batch of maps as [N,C,H,W]. */
function viewOf({ channels, lanes }: StoredMap, placed: Plan['results'][0], data: Float32Array): View {
  const { batch, image, row, height, width } = placed;
  return { shape: [batch, channels, height, width], strides: [image / 4, 1, row / 4, lanes], data };
}

/** Takes the tensor of each of the segment's roots, and gives a view of each of its results. */
export type SegmentRunner = (tensors: Tensor<'float32'>[], extentOf: ExtentOf) => Promise<View[]>;

/** Unless `isLast`, the results are copies, since the next segment reuses the memory. */
export function segmentRunner(
  executable: Executable,
  segment: Segment,
  pool: ThreadPool,
  isLast: boolean,
): SegmentRunner {
  const { stages, roots, results } = segment;
  const layers = stages.map(({ layer }) => layer);
  const hasShortcuts = stages.some(({ layer, careful }) => careful || (layer.kind === 'conv' && layer.winograd));
  const mixesItems = layers.some(({ kind }) => kind === 'quantise');
  const isImported = roots.map((root) => layers.some(({ input }) => input === root));
  // These settle the size of every map.
  const measured = [...roots, ...layers.flatMap(({ kind, output }) => (kind === 'resize' ? output : []))];
  const cachedPlan = boundedCache<Plan>(PLANS_KEPT);

  return async (tensors, extentOf) => {
    const batchOf = (map: FeatureMap): number => extentOf(map).batch;
    const arePixels = tensors.map((tensor, i) => roots[i]?.layout === 'nchw' && !!storageOf(tensor, 'images')?.recipe);
    const isCareful =
      hasShortcuts && tensors.some((tensor, i) => isImported[i] && !arePixels[i] && needsCare(tensor.data));
    const batch = roots.map(batchOf).find((each) => each !== 1) ?? 1;
    // A root of one item serves every share of the batch.
    const isShared = (map: FeatureMap): boolean => batchOf(map) !== batch;
    const isDivisible = !mixesItems && roots.every((root) => batchOf(root) === batch || batchOf(root) === 1);
    const form = JSON.stringify([
      arePixels,
      isCareful,
      measured.map((map) => [extentOf(map).size, isShared(map) && batchOf(map)]),
    ]);

    function planFor(count: number): Plan {
      const inShare: ExtentOf = (map) => ({
        batch: isShared(map) ? batchOf(map) : count,
        size: extentOf(map).size,
      });
      return cachedPlan(count + form, () =>
        planRun(executable, segment, { extentOf: inShare, arePixels, isCareful }, pool.threads),
      );
    }

    function runShare([start, end]: Span, worker: number): Promise<View[][]> {
      const together =
        isDivisible && end - start > 1 ? Math.max(1, Math.floor(BATCH_BYTES / planFor(1).mapBytes)) : Infinity;
      const spans: Span[] =
        together < end - start ? cut(end - start, Math.ceil((end - start) / together)) : [[0, end - start]];
      const requests = spans.map(async ([first, last]) => {
        const plan = planFor(last - first);
        const inputs = roots.map((root, i) => {
          const items: Span = isShared(root) ? [0, batchOf(root)] : [start + first, start + last];
          return inputOf(tensors[i] as Tensor<'float32'>, items, arePixels[i]);
        });
        const answer = pool.run({ plan, inputs }, worker);
        const isOverwritten = Array.isArray(answer) && (!isLast || start + last < end);
        const arrays = isOverwritten ? answer.map((array) => array.slice()) : await answer;
        return results.map((map, i) => viewOf(map, plan.results[i] as Plan['results'][0], arrays[i] as Float32Array));
      });
      return Promise.all(requests);
    }

    // The other workers are given their shares before this thread starts on its own.
    const spans: Span[] = isDivisible && batch > 1 ? cut(batch, pool.workersFor(batch)) : [[0, batch]];
    const shares = [...spans.entries()].reverse();
    const parts = (await Promise.all(shares.map(async ([worker, share]) => runShare(share, worker)))).reverse().flat();
    return results.map((map, index) => {
      const views = parts.map((part) => part[index] as View);
      return concatenate(isShared(map) ? views.slice(0, 1) : views, 0);
    });
  };
}
