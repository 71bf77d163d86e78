// Runs the layers of one segment on a batch.

import { storageOf, type Tensor } from '@inferloom/core';
import { concatenate } from '@inferloom/graph/tensor/move';
import type { View } from '@inferloom/graph/tensor/view';
import { mismatch } from '../../errors';
import type { FeatureMap, Size } from '../../program/buffers';
import { isSameSize } from '../../program/sizes';
import type { Executable, Stage } from '../artifact';
import type { Placed, Span } from '../call';
import { inputOf, needsCare } from '../input';
import type { StoredMap } from '../layers';
import { type Plan, planRun, type Segment } from '../plan/plan';
import { cut } from '../plan/tasks';
import type { ThreadPool } from './pool';

/** Items of a batch go through together while their maps fit in about this much, and so share each fetch of the weights. */
const BATCH_BYTES = 16_000_000;
const PLANS_KEPT = 16;

/** The batch and size of a segment's input. Kernels check no bounds, so it must have the shape that they were made for. */
export function measure(root: FeatureMap, shape: number[]): [batch: number, size: Size] {
  const order = root.layout === 'nhwc' ? [0, 3, 1, 2] : [0, 1, 2, 3];
  const [batch, channels, height, width] = order.map((axis) => shape[axis] ?? 1) as [number, number, number, number];
  if (channels !== root.channels || (root.isFixed && !isSameSize([height, width], root.size)))
    mismatch('a layer does not fit its operands');
  return [batch, [height, width]];
}

/** A batch of maps as [N,C,H,W]. */
function viewOf({ channels, lanes }: StoredMap, placed: Placed, batch: number, data: Float32Array): View {
  const { image, row, height, width } = placed;
  return { shape: [batch, channels, height, width], strides: [image / 4, 1, row / 4, lanes], data };
}

/** Gives a view of each result. Unless `isLast`, they are copies, since the next segment reuses the memory. */
export function segmentRunner(executable: Executable, segment: Segment, pool: ThreadPool, isLast: boolean) {
  const { stages, results } = segment;
  const root = (stages[0] as Stage).layer.input;
  const hasShortcuts = stages.some(({ layer, careful }) => careful || (layer.kind === 'conv' && layer.winograd));
  const plans = new Map<string, Plan>();
  const viewsOf = (plan: Plan, count: number, arrays: Float32Array[]): View[] =>
    results.map((map, i) => viewOf(map, plan.results[i] as Placed, count, arrays[i] ?? new Float32Array()));

  return async (tensor: Tensor<'float32'>): Promise<View[]> => {
    const [batch, size] = measure(root, tensor.shape);
    const isPixels = root.layout === 'nchw' && storageOf(tensor, 'images')?.recipe !== undefined;
    const isCareful = hasShortcuts && !isPixels && needsCare(tensor.data);

    function planFor(count: number): Plan {
      const key = String([count, size, isPixels, isCareful]);
      const plan = plans.get(key) ?? planRun(executable, segment, { size, isPixels, isCareful }, count, pool.threads);
      if (!plans.has(key) && plans.size === PLANS_KEPT) plans.clear();
      plans.set(key, plan);
      return plan;
    }

    function runShare([start, end]: Span, worker: number): Promise<View[][]> {
      const together = end - start > 1 ? Math.max(1, Math.floor(BATCH_BYTES / planFor(1).mapBytes)) : 1;
      const requests = cut(end - start, Math.ceil((end - start) / together)).map(async ([first, last]) => {
        const plan = planFor(last - first);
        const arrays = pool.run({ plan, input: inputOf(tensor, [start + first, start + last], isPixels) }, worker);
        const isOverwritten = Array.isArray(arrays) && (!isLast || start + last < end);
        return viewsOf(plan, plan.batch, isOverwritten ? arrays.map((array) => array.slice()) : await arrays);
      });
      return Promise.all(requests);
    }

    if (batch === 0) return viewsOf(planFor(1), 0, []);
    // The other workers are given their shares before this thread starts on its own.
    const shares = [...cut(batch, pool.workersFor(batch)).entries()].reverse();
    const parts = (await Promise.all(shares.map(async ([worker, share]) => runShare(share, worker)))).reverse().flat();
    return results.map((_, index) =>
      concatenate(
        parts.map((part) => part[index] as View),
        0,
      ),
    );
  };
}
