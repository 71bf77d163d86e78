// Runs the layers of one segment on a batch.

import { storageOf, type Tensor } from '@inferloom/core';
import type { View } from '@inferloom/graph/tensor/view';
import { boundedCache } from '../../run/cache';
import { sharesOf } from '../../run/shares';
import { cut, type Span } from '../../run/spans';
import type { Segment, SegmentRunner } from '../../run/steps';
import type { Executable, Plan, Stage } from '../artifact';
import { inputOf, needsCare } from '../input';
import type { StoredMap } from '../layers';
import { planRun } from '../plan/plan';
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

/** Unless the segment is the last, the results are copies, since the next reuses the memory. */
export function segmentRunner(
  executable: Executable,
  segment: Segment<StoredMap>,
  stages: Stage[],
  pool: ThreadPool,
): SegmentRunner {
  const { layers, roots, results, isLast } = segment;
  const hasShortcuts = stages.some(({ layer, careful }) => careful || (layer.kind === 'conv' && layer.winograd));
  const isImported = roots.map((root) => layers.some(({ input }) => input === root));
  const [cachedPlan, sharesFor] = [boundedCache(PLANS_KEPT, executable.plans), sharesOf(segment)];
  // Its results tell it from the model's other segments.
  const name = results.map((map) => executable.stages.findIndex(({ layer }) => layer.output === map));

  return async (tensors, extentOf) => {
    const { batch, isDivisible, key, extentsFor, itemsOf, join } = sharesFor(extentOf);
    const arePixels = tensors.map((tensor, i) => roots[i]?.layout === 'nchw' && !!storageOf(tensor, 'images')?.recipe);
    const isCareful =
      hasShortcuts && tensors.some((tensor, i) => isImported[i] && !arePixels[i] && needsCare(tensor.data));
    const planFor = (count: number): Plan =>
      cachedPlan(String([name, pool.threads, key, count, arePixels, isCareful]), () =>
        planRun(
          executable,
          { ...segment, stages },
          { extentOf: extentsFor(count), arePixels, isCareful },
          pool.threads,
        ),
      );

    function runShare([start, end]: Span, worker: number): Promise<View[][]> {
      const together =
        isDivisible && end - start > 1 ? Math.max(1, Math.floor(BATCH_BYTES / planFor(1).mapBytes)) : Infinity;
      const spans: Span[] =
        together < end - start ? cut(end - start, Math.ceil((end - start) / together)) : [[0, end - start]];
      const requests = spans.map(async ([first, last]) => {
        const plan = planFor(last - first);
        const inputs = roots.map((root, i) =>
          inputOf(tensors[i] as Tensor<'float32'>, itemsOf(root, [start + first, start + last]), arePixels[i]),
        );
        const answer = pool.run({ plan, inputs }, worker);
        const isOverwritten = Array.isArray(answer) && (!isLast || start + last < end);
        const arrays = isOverwritten ? answer.map((array) => array.slice()) : await answer;
        return results.map((map, i) => viewOf(map, plan.results[i] as Plan['results'][0], arrays[i] as Float32Array));
      });
      return Promise.all(requests);
    }

    // The other workers are given their shares before this thread starts on its own.
    const spans: Span[] = isDivisible ? cut(batch, pool.workersFor(batch)) : [[0, batch]];
    const shares = [...spans.entries()].reverse();
    const parts = (await Promise.all(shares.map(async ([worker, share]) => runShare(share, worker)))).reverse().flat();
    return join(parts);
  };
}
