import {
  type Engine,
  failure,
  type OnnxProgram,
  type Session,
  sizeOf,
  type Tensor,
  type Tensors,
} from '@inferloom/core';
import { decodeGraph } from '@inferloom/formats/onnx/graph';
import { type Compiled, compile } from './compile';
import { exportMaps, itemShape } from './export';
import { type Helper, type HelperMessage, instantiate } from './helper';
import { createJob, finish, work } from './job';
import type { Placed } from './kernels/kernel';
import { lower } from './lower/lower';
import type { Size, View } from './network';
import { type Schedule, schedule } from './schedule';
import { hasRelaxedSimd, MAX_PAGES, PAGE_BYTES } from './wasm/module';

export interface CompilerOptions {
  threads: number;
  startHelper(): Helper;
  /** Whether to use relaxed SIMD. By default, where the runtime has it. */
  relaxed?: boolean;
}

/** Items of a batch go through together while their maps fit in about this much, and so share each fetch of the weights. */
const BATCH_BYTES = 24_000_000;
const SCHEDULES_KEPT = 16;

/** Compiles convolutional networks to WASM SIMD. `open` rejects, with the reason, a graph that it does not cover. */
export function compiledEngine({
  threads,
  startHelper,
  relaxed = hasRelaxedSimd(),
}: CompilerOptions): Engine<OnnxProgram> {
  const shared = threads > 1;
  let helpers: Helper[] | undefined;
  let sessions = 0;

  return {
    async open(program) {
      const network = lower(decodeGraph(program), program);
      helpers ??= Array.from({ length: threads - 1 }, startHelper);
      const compiled = await compile(network, { relaxed, shared });
      const tell = (message: HelperMessage): void => helpers?.forEach((helper) => void helper.postMessage(message));
      return openSession(compiled, program, { id: sessions++, shared, tell });
    },
  };
}

interface Crew {
  id: number;
  shared: boolean;
  tell(message: HelperMessage): void;
}

function openSession(compiled: Compiled, { inputs, outputs }: OnnxProgram, { id, shared, tell }: Crew): Session {
  const { module, memory } = compiled;
  const kernels = instantiate(module, memory);
  const schedules = new Map<string, Schedule>();
  tell({ id, load: { module, memory } });

  function scheduleFor(batch: number, size: Size): Schedule {
    const key = String([batch, size]);
    const found = schedules.get(key) ?? schedule(compiled, batch, size);
    if (!schedules.has(key) && schedules.size === SCHEDULES_KEPT) schedules.clear();
    schedules.set(key, found);
    return found;
  }

  function runOnce({ steps, planes, end }: Schedule, pictures: Float32Array): Float32Array {
    if (end > MAX_PAGES * PAGE_BYTES)
      throw failure('tensor-mismatch', 'A picture of this size needs over 2 GB in this model.', 'Make it smaller.');
    if (end > memory.buffer.byteLength) memory.grow(Math.ceil((end - memory.buffer.byteLength) / PAGE_BYTES));
    const heap = new Float32Array(memory.buffer);
    heap.set(pictures, planes / 4);
    const job = createJob(steps, shared);
    tell({ id, job });
    work(kernels, job);
    if (!finish(job)) throw new WebAssembly.RuntimeError('A helper thread failed.');
    return heap;
  }

  function run({ shape, data }: Tensor<'float32'>, wanted: readonly string[]): Tensors {
    const [batch = 0, , height = 0, width = 0] = shape;
    const single = scheduleFor(1, [height, width]);
    const results = wanted.map((name) => {
      const view = compiled.outputs.get(name) as View;
      const item = itemShape(view, single.maps.get(view.map) as Placed);
      return { name, view, item, values: new Float32Array(batch * sizeOf(item)) };
    });
    const together = Math.max(1, Math.floor(BATCH_BYTES / (single.end - compiled.free)));
    for (let first = 0, length = data.length / batch; first < batch; first += together) {
      const count = Math.min(together, batch - first);
      const planned = scheduleFor(count, [height, width]);
      const heap = runOnce(planned, data.subarray(first * length, (first + count) * length));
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
