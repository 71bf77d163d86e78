import { type Session, sizeOf, storageOf, type Tensor } from '@inferloom/core';
import { joinTensors, lazyTensor } from '@inferloom/core/values/tensor';
import type { Engine } from '@inferloom/engines/engine';
import { splitHead } from '@inferloom/engines/onnx/split-head';
import { type GraphModel, graphModel } from '@inferloom/graph/model';
import { unpackWeights } from '@inferloom/graph/passes/unpack-weights';

/** 8 MB of floats. Fewer stay in the processor's cache from one item to the next. */
const MANY_WEIGHTS = 2 ** 21;

/** One item of a batch, which stands for its image if the batch does. */
function itemOf(batch: Tensor<'float32'>, index: number): Tensor {
  const shape = batch.shape.with(0, 1);
  const read = (): Float32Array => batch.data.subarray(index * sizeOf(shape), (index + 1) * sizeOf(shape));
  const { images, recipe } = storageOf(batch, 'images') ?? {};
  if (!images || !recipe) return { type: 'float32', shape, data: read() };
  return lazyTensor('float32', shape, { images: images.slice(index, index + 1), recipe }, read);
}

/**
 * Takes batches for a model of one item that ends in large dense layers, as most face embedders do. Those layers wait on
 * memory, so they run once for the whole batch. The convolutions run item by item, which keeps their maps in the cache.
 */
export function batchingHeads(engine: Engine<GraphModel>): Engine<GraphModel> {
  return {
    ...engine,
    async open(model, needs) {
      const { inputs, outputs } = model;
      const [input, ...others] = inputs;
      const takesOneItem = input?.type === 'float32' && input.shape?.[0] === 1 && others.length === 0;
      const split = takesOneItem ? splitHead(unpackWeights(model.graph)) : undefined;
      if (!input || !split || split.weights < MANY_WEIGHTS) return engine.open(model, needs);

      const backbone = await engine.open({ ...graphModel(split.backbone), inputs }, needs);
      const head = await engine.open(graphModel(split.head), needs).catch(async (thrown) => {
        await backbone.dispose();
        throw thrown;
      });
      const features = split.head.inputs[0]?.name as string;
      const run: Session['run'] = async (feeds, wanted, signal) => {
        const batch = feeds[input.name] as Tensor<'float32'>;
        const rows: Tensor[] = [];
        for (let index = 0; index < (batch.shape[0] as number); index++) {
          const results = await backbone.run({ [input.name]: itemOf(batch, index) }, [features], signal);
          rows.push(results[features] as Tensor);
        }
        const [count = 1, length = 0] = rows[0]?.shape ?? [];
        return head.run({ [features]: joinTensors(rows, [count * rows.length, length]) }, wanted, signal);
      };
      const dispose = async (): Promise<void> => void (await Promise.all([backbone.dispose(), head.dispose()]));
      return { inputs, outputs, batched: true, run, dispose };
    },
  };
}
