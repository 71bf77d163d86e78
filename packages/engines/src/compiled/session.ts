import { type OnnxProgram, picturesOf, type Session, sizeOf, type Tensor, type Tensors } from '@inferloom/core';
import type { Compiled } from './compile';
import type { Crew } from './crew';
import { elementsOf, type HostArray, narrowed } from './host/array';
import { concatenate } from './host/moves';
import { recipeBytes } from './kernels/import';
import type { Placed, Span } from './kernels/kernel';
import type { Network } from './lower/lower';
import { evaluator, mapsUnder } from './lower/tail';
import type { MapValue, Value } from './lower/values';
import { type FeatureMap, type Size, sizeAt } from './network';
import { type Plan, planRun, type Request } from './plan/plan';
import { cut } from './plan/tasks';

/** Items of a batch go through together while their maps fit in about this much, and so share each fetch of the weights. */
const BATCH_BYTES = 16_000_000;
const PLANS_KEPT = 16;

const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView) => new Uint8Array(buffer, byteOffset, byteLength);

/** Items of the input, in the pieces that are copied into the engine's memory. */
function inputOf(tensor: Tensor<'float32'>, [first, last]: Span): Uint8Array[] {
  const { recipe, images = [] } = picturesOf(tensor) ?? {};
  if (recipe) return [recipeBytes(recipe), ...images.slice(first, last).map(({ data }) => bytesOf(data))];
  const length = sizeOf(tensor.shape.slice(1));
  return [bytesOf(tensor.data.subarray(first * length, last * length))];
}

/** A batch of maps as ONNX sees it. */
function viewOf({ channels, lanes }: FeatureMap, placed: Placed, batch: number, data: Float32Array): HostArray {
  const { image, row, height, width } = placed;
  return { shape: [batch, channels, height, width], strides: [image / 4, 1, row / 4, lanes], data };
}

export function openSession(
  compiled: Compiled,
  { outputs: values, isSingle }: Omit<Network, 'layers'>,
  { inputs, outputs, batched }: OnnxProgram,
  crew: Crew,
): Session {
  const plans = new Map<string, Plan>();

  /** Runs the layers, and gives the maps that the tail reads. */
  async function runLayers(
    tensor: Tensor<'float32'>,
    request: Request,
    wanted: readonly string[],
  ): Promise<HostArray[]> {
    const [batch = 0] = tensor.shape;
    function planFor(count: number): Plan {
      const key = JSON.stringify([count, request.size, request.isPictures, wanted]);
      const plan = plans.get(key) ?? planRun(compiled, request, count, crew.threads);
      if (!plans.has(key) && plans.size === PLANS_KEPT) plans.clear();
      plans.set(key, plan);
      return plan;
    }
    async function runShare([start, end]: Span, hand: number): Promise<HostArray[][]> {
      const together = end - start > 1 ? Math.max(1, Math.floor(BATCH_BYTES / planFor(1).mapBytes)) : 1;
      const errands = cut(end - start, Math.ceil((end - start) / together)).map(async ([first, last]) => {
        const plan = planFor(last - first);
        const results = await crew.run({ plan, input: inputOf(tensor, [start + first, start + last]) }, hand);
        return request.results.map((map, i) =>
          viewOf(map, plan.results[i] as Placed, plan.batch, results[i] as Float32Array),
        );
      });
      return Promise.all(errands);
    }
    if (batch === 0)
      return request.results.map((map) =>
        viewOf(map, planFor(1).results[request.results.indexOf(map)] as Placed, 0, new Float32Array()),
      );
    // The helpers are given their shares before this thread starts on its own.
    const shares = [...cut(batch, crew.hands(batch)).entries()].reverse().map(([hand, share]) => runShare(share, hand));
    const parts = (await Promise.all(shares)).reverse().flat();
    return request.results.map((_, index) =>
      concatenate(
        parts.map((part) => part[index] as HostArray),
        0,
      ),
    );
  }

  async function run(tensor: Tensor<'float32'>, wanted: readonly string[]): Promise<Tensors> {
    const [batch = 0, , height = 0, width = 0] = tensor.shape;
    const size: Size = [height, width];
    const asked = wanted.map((name) => values.get(name) as Value);
    const results = mapsUnder(asked);
    const maps = await runLayers(
      tensor,
      { size, isPictures: picturesOf(tensor)?.recipe !== undefined, results },
      wanted,
    );

    // The tail of a model that fixes its batch at 1 is run for each item.
    const tails = cut(batch, isSingle ? batch : 1)
      .concat(batch === 0 ? [[0, 0]] : [])
      .map(([first, last]) =>
        evaluator(({ map, isFlat, isShapeOnly }: MapValue): HostArray => {
          const array = isShapeOnly
            ? { shape: [last - first, map.channels, ...sizeAt(map, size)], data: new Float32Array() }
            : narrowed(maps[results.indexOf(map)] as HostArray, 0, first, last - first);
          return isFlat ? { shape: [last - first, sizeOf(array.shape.slice(1))], data: elementsOf(array) } : array;
        }),
      );
    const given = new Set<unknown>();
    const entries = asked.map((value, index) => {
      const array = concatenate(
        tails.map((evaluate) => evaluate(value)),
        0,
      );
      const elements = elementsOf(array);
      // The caller owns its outputs, so none may be a constant or another output.
      const data = given.has(elements) || value.kind === 'constant' ? elements.slice() : elements;
      given.add(elements);
      return [wanted[index], { type: 'float32', shape: [...array.shape], data }];
    });
    return Object.fromEntries(entries);
  }

  return {
    inputs,
    outputs,
    // Every layer treats items apart, so even a model that declares a batch of 1 takes more.
    batched: batched || (isSingle && outputs.every(({ shape }) => shape?.[0] === 1)),
    run: (feeds, wanted) => run(Object.values(feeds)[0] as Tensor<'float32'>, wanted),
    dispose: async () => crew.dispose(),
  };
}
