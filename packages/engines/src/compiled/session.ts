import {
  failure,
  type OnnxProgram,
  picturesOf,
  type Session,
  sizeOf,
  type Tensor,
  type Tensors,
} from '@inferloom/core';
import type { Compiled } from './compile';
import { exportMaps, itemShape } from './export';
import { type HelperMessage, instantiate } from './helper';
import { createJob, finish, work } from './job';
import { writeRecipe } from './kernels/import';
import type { Placed } from './kernels/kernel';
import type { ImportLayer, Size, View } from './network';
import { type Schedule, schedule } from './schedule';
import { MAX_PAGES, PAGE_BYTES } from './wasm/module';

/** Items of a batch go through together while their maps fit in about this much, and so share each fetch of the weights. */
const BATCH_BYTES = 24_000_000;
const SCHEDULES_KEPT = 16;

/** The session's number among the helper threads, and the way to them. */
export interface Crew {
  id: number;
  shared: boolean;
  tell(message: HelperMessage): void;
}

export function openSession(compiled: Compiled, { inputs, outputs }: OnnxProgram, { id, shared, tell }: Crew): Session {
  const { module, memory } = compiled;
  const kernels = instantiate(module, memory);
  const schedules = new Map<string, Schedule>();
  tell({ id, load: { module, memory } });

  function scheduleFor(batch: number, size: Size, isPictures: boolean): Schedule {
    const key = String([batch, size, isPictures]);
    const found = schedules.get(key) ?? schedule(compiled, batch, size, isPictures);
    if (!schedules.has(key) && schedules.size === SCHEDULES_KEPT) schedules.clear();
    schedules.set(key, found);
    return found;
  }

  function reserve(bytes: number): void {
    if (bytes > MAX_PAGES * PAGE_BYTES)
      throw failure('tensor-mismatch', 'A picture of this size needs over 2 GB in this model.', 'Make it smaller.');
    if (bytes > memory.buffer.byteLength) memory.grow(Math.ceil((bytes - memory.buffer.byteLength) / PAGE_BYTES));
  }

  function copyIn(tensor: Tensor<'float32'>, first: number, count: number, at: number): void {
    const pictures = picturesOf(tensor);
    if (!pictures?.recipe) {
      const length = sizeOf(tensor.shape.slice(1));
      new Float32Array(memory.buffer, at).set(tensor.data.subarray(first * length, (first + count) * length));
      return;
    }
    writeRecipe(compiled.stages[0]?.layer as ImportLayer, pictures.recipe, memory.buffer, compiled.pixels.data);
    for (const [index, { data }] of pictures.images.slice(first, first + count).entries()) {
      new Uint8ClampedArray(memory.buffer, at + index * data.length).set(data);
    }
  }

  function execute({ steps }: Schedule): void {
    const job = createJob(steps, shared);
    tell({ id, job });
    work(kernels, job);
    if (!finish(job)) throw new WebAssembly.RuntimeError('A helper thread failed.');
  }

  function run(tensor: Tensor<'float32'>, wanted: readonly string[]): Tensors {
    const [batch = 0, , height = 0, width = 0] = tensor.shape;
    const scheduleOf = (count: number): Schedule =>
      scheduleFor(count, [height, width], picturesOf(tensor)?.recipe !== undefined);
    const single = scheduleOf(1);
    const results = wanted.map((name) => {
      const view = compiled.outputs.get(name) as View;
      const item = itemShape(view, single.maps.get(view.map) as Placed);
      return { name, view, item, values: new Float32Array(batch * sizeOf(item)) };
    });
    const together = Math.max(1, Math.floor(BATCH_BYTES / (single.end - compiled.free)));
    for (let first = 0; first < batch; first += together) {
      const count = Math.min(together, batch - first);
      const planned = scheduleOf(count);
      reserve(planned.end);
      copyIn(tensor, first, count, planned.input);
      execute(planned);
      const heap = new Float32Array(memory.buffer);
      for (const { view, item, values } of results) {
        exportMaps(heap, view, planned.maps.get(view.map) as Placed, count, values.subarray(first * sizeOf(item)));
      }
    }
    return Object.fromEntries(
      results.map(({ name, item, values }) => [name, { type: 'float32', shape: [batch, ...item], data: values }]),
    );
  }

  return {
    inputs,
    outputs,
    // Every layer treats items apart, so even a model that declares a batch of 1 takes more.
    batched: true,
    run: async (feeds, wanted) => run(Object.values(feeds)[0] as Tensor<'float32'>, wanted),
    dispose: async () => tell({ id, unload: true }),
  };
}
