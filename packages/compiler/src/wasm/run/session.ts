import { type OnnxProgram, type Session, sizeOf, storageOf, type Tensor, type Tensors } from '@inferloom/core';
import { elementsOf, type HostArray, narrowed } from '@inferloom/graph/host/array';
import { concatenate } from '@inferloom/graph/host/moves';
import type { FeatureMap, Size } from '../../program/program';
import { sizesAt } from '../../program/sizes';
import type { Network } from '../../schedule/lower/lower';
import { evaluator, mapsUnder } from '../../schedule/lower/tail';
import type { Value } from '../../schedule/lower/values';
import type { Compiled } from '../emit/emit';
import { needsCare } from '../kernels/careful';
import { recipeBytes } from '../kernels/import';
import type { Placed, Span } from '../kernels/kernel';
import { type Plan, planRun, type Request } from '../plan/plan';
import { cut } from '../plan/tasks';
import type { Crew } from './pool';

/** Items of a batch go through together while their maps fit in about this much, and so share each fetch of the weights. */
const BATCH_BYTES = 16_000_000;
const PLANS_KEPT = 16;

const ignore = (): void => {};
const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView) => new Uint8Array(buffer, byteOffset, byteLength);

/** Items of the input, in the pieces that are copied into the engine's memory. */
function inputOf(tensor: Tensor<'float32'>, [first, last]: Span, isPictures: boolean): Uint8Array[] {
  const { recipe, images = [] } = storageOf(tensor, 'images') ?? {};
  if (recipe && isPictures) return [recipeBytes(recipe), ...images.slice(first, last).map(({ data }) => bytesOf(data))];
  const length = sizeOf(tensor.shape.slice(1));
  return [bytesOf(tensor.data.subarray(first * length, last * length))];
}

/** A batch of maps as ONNX sees it. */
function viewOf({ channels, lanes }: FeatureMap, placed: Placed, batch: number, data: Float32Array): HostArray {
  const { image, row, height, width } = placed;
  return { shape: [batch, channels, height, width], strides: [image / 4, 1, row / 4, lanes], data };
}

/** Runs the layers on a batch, and gives the maps that were asked for. `key` names that choice of maps. */
function bodyRunner(compiled: Compiled, crew: Crew) {
  const plans = new Map<string, Plan>();
  return async (tensor: Tensor<'float32'>, request: Request, key: string): Promise<HostArray[]> => {
    function planFor(count: number): Plan {
      const whole = String([count, request.size, request.isPictures, request.isCareful, key]);
      const plan = plans.get(whole) ?? planRun(compiled, request, count, crew.threads);
      if (!plans.has(whole) && plans.size === PLANS_KEPT) plans.clear();
      plans.set(whole, plan);
      return plan;
    }
    const viewsOf = ({ results }: Plan, count: number, arrays: Float32Array[]): HostArray[] =>
      request.results.map((map, i) => viewOf(map, results[i] as Placed, count, arrays[i] ?? new Float32Array()));

    function runShare([start, end]: Span, hand: number): Promise<HostArray[][]> {
      const together = end - start > 1 ? Math.max(1, Math.floor(BATCH_BYTES / planFor(1).mapBytes)) : 1;
      const errands = cut(end - start, Math.ceil((end - start) / together)).map(async ([first, last]) => {
        const plan = planFor(last - first);
        const input = inputOf(tensor, [start + first, start + last], request.isPictures);
        const results = crew.run({ plan, input }, hand);
        const isOverwritten = Array.isArray(results) && start + last < end;
        return viewsOf(plan, plan.batch, isOverwritten ? results.map((result) => result.slice()) : await results);
      });
      return Promise.all(errands);
    }

    const [batch = 0] = tensor.shape;
    if (batch === 0) return viewsOf(planFor(1), 0, []);
    // The helpers are given their shares before this thread starts on its own.
    const shares = [...cut(batch, crew.hands(batch)).entries()].reverse();
    const parts = (await Promise.all(shares.map(async ([hand, share]) => runShare(share, hand)))).reverse().flat();
    return request.results.map((_, index) =>
      concatenate(
        parts.map((part) => part[index] as HostArray),
        0,
      ),
    );
  };
}

export function openSession(
  compiled: Compiled,
  { outputs: values, isSingle, isChannelsLast }: Omit<Network, 'layers'>,
  { inputs, outputs, batched }: OnnxProgram,
  crew: Crew,
): Session {
  const runBody = bodyRunner(compiled, crew);
  const hasShortcuts = compiled.stages.some(
    ({ layer, careful }) => careful || (layer.kind === 'conv' && layer.winograd),
  );
  let previous: Promise<unknown> = Promise.resolve();

  async function run(tensor: Tensor<'float32'>, wanted: readonly string[]): Promise<Tensors> {
    const [batch = 0, height = 0, width = 0] = tensor.shape.toSpliced(isChannelsLast ? 3 : 1, 1);
    const size: Size = [height, width];
    const results = mapsUnder(wanted.map((name) => values.get(name) as Value));
    const isPictures = !isChannelsLast && storageOf(tensor, 'images')?.recipe !== undefined;
    const isCareful = hasShortcuts && !isPictures && needsCare(tensor.data);
    const maps = await runBody(tensor, { size, isPictures, isCareful, results }, JSON.stringify(wanted));

    // The tail of a model that fixes its batch at 1 is run for each item.
    const spans: Span[] = isSingle && batch > 0 ? cut(batch, batch) : [[0, batch]];
    const mapSize = sizesAt(size);
    const tails = spans.map(([first, last]) =>
      evaluator(({ map, isFlat, isShapeOnly }) => {
        const planes = [map.channels, ...mapSize(map)];
        const shape = [last - first, ...(isFlat ? [sizeOf(planes)] : planes)];
        if (isShapeOnly) return { shape, data: new Float32Array() };
        const array = narrowed(maps[results.indexOf(map)] as HostArray, 0, first, last - first);
        return isFlat ? { shape, data: elementsOf(array) } : array;
      }),
    );
    const entries = wanted.map((name) => {
      const array = concatenate(
        tails.map((evaluate) => evaluate(values.get(name) as Value)),
        0,
      );
      // The caller owns its outputs, so none may be a constant or another output.
      return [
        name,
        { type: 'float32', shape: [...array.shape], data: array.strides ? elementsOf(array) : array.data.slice() },
      ];
    });
    return Object.fromEntries(entries);
  }

  return {
    inputs,
    outputs,
    // Every layer treats items apart, so even a model that declares a batch of 1 takes more.
    batched: batched || (isSingle && outputs.every(({ shape }) => shape?.[0] === 1)),
    // The tail reads the maps where they lie, so runs take turns.
    run(feeds, wanted) {
      const result = previous.then(() => run(Object.values(feeds)[0] as Tensor<'float32'>, wanted));
      previous = result.then(ignore, ignore);
      return result;
    },
    dispose: async () => crew.dispose(),
  };
}
