import { failure, type Session, storageOf, type Tensor, type Tuning, toMemory } from '@inferloom/core';
import type { GpuContext } from '@inferloom/gpu/context';
import { isLayer, readsOf } from '../../program/kernels';
import type { Program } from '../../program/program';
import type { LoadReference } from '../../program/reference';
import { openProgram } from '../../run/session';
import type { GpuArtifact, LazyMatrix } from '../artifact';
import { mayBePixels } from '../kernels/roots';
import type { Form } from '../plan/tilings';
import { Memory } from './memory';
import { Pipelines } from './pipelines';
import { mapsByRows } from './results';
import { type GpuSegment, gpuSegment, type Host } from './segment';

/** The inputs that only kernels read, and that they can read as pixels. */
function pixelInputs({ inputs, outputs, tensors, kernels }: Program): string[] {
  const roots = kernels.filter(isLayer).flatMap(readsOf);
  const onCpu = [
    ...kernels.flatMap((kernel) => (kernel.kind === 'reference' ? kernel.inputs : [])),
    ...outputs.map(({ name }) => tensors.get(name)),
    ...roots.filter((root) => !mayBePixels(root)).map(({ tensor }) => tensor),
  ];
  return inputs.map(({ name }) => name).filter((name) => !onCpu.includes(tensors.get(name)));
}

export async function openOnGpu(
  { program, matrices }: GpuArtifact<LazyMatrix>,
  context: GpuContext,
  loadReference: LoadReference,
  form: Form | undefined,
): Promise<Session> {
  const memory = new Memory(context, matrices);
  const tuning: Tuning = {
    choices: {},
    choose(key, choice) {
      tuning.choices[key] = choice;
      tuning.onChange?.();
    },
  };
  const host: Host = { context, memory, byRows: mapsByRows(program), tuning, form };
  const segments: GpuSegment[] = [];
  const session = await openProgram(
    program,
    {
      runnerOf: (segment) => (segments[segments.push(gpuSegment(segment, host)) - 1] as GpuSegment).run,
      dispose: () => memory.dispose(),
    },
    loadReference,
  );
  // The shaders compile while the weights are packed.
  session.prepare(program.outputs.map(({ name }) => name));
  const started = await Promise.allSettled([
    ...segments.splice(0).map(({ warmUp }) => warmUp()),
    memory.upload(matrices),
  ]);
  const failed = started.find((each) => each.status === 'rejected');
  if (failed) {
    memory.dispose();
    throw failed.reason;
  }

  const asPixels = pixelInputs(program);
  /** What of an input must be in memory: all of it, or those of its pictures that are not on this device. */
  function neededOf([name, tensor]: [string, Tensor]): unknown {
    const { images = [], recipe } = storageOf(tensor, 'images') ?? {};
    if (!recipe || !asPixels.includes(name)) return tensor;
    return images.filter((image) => storageOf(image, 'gpu')?.device !== context.device);
  }
  const running = new Set<Promise<unknown>>();
  let isDisposed = false;
  const { prepare: _, ...ports } = session;
  return {
    ...ports,
    tuning,
    async dispose() {
      isDisposed = true;
      // A submission that uses a destroyed buffer would count against every model on the device. And in Node, a thread
      // must not end while Dawn compiles for it.
      await Promise.allSettled([...running, Pipelines.of(context.device).settled()]);
      await session.dispose();
    },
    device: async () => context.device,
    takesImages: true,
    async run(feeds, ...rest) {
      await toMemory(Object.entries(feeds).map(neededOf));
      if (isDisposed) throw failure('disposed', 'The model has left the GPU.', 'Run it again.');
      const result = session.run(feeds, ...rest);
      running.add(result);
      return result.finally(() => running.delete(result));
    },
  };
}
