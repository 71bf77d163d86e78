import { mapValues, type RowFilter, sizeOf, type Tensor, type Tensors } from '@inferloom/core';
import type { GraphModel } from '@inferloom/graph/model';
import { withComputedOutputs } from '@inferloom/graph/passes/computed-outputs';
import { toFloat16 } from '@inferloom/graph/passes/float16';
import type * as Ort from 'onnxruntime-web';
import type { Capture } from './replays';

/** How tensors get to and from the GPU without a stop on the CPU. */
export interface GpuTransport {
  device(): Promise<unknown>;
  /** Wraps each run. */
  watch<T>(work: () => Promise<T>): Promise<T>;
  /** `undefined` for a tensor that is not made of pictures on the GPU. */
  feed(tensor: Tensor): Promise<{ tensor: Ort.Tensor; release(): void } | undefined>;
  fetch(results: Record<string, Ort.Tensor>, filters: RowFilter[]): Promise<Tensors>;
  hasFloat16(): Promise<boolean>;
  /** Keeps what the runtime submits during the work for the next submission. */
  gather<T>(work: () => Promise<T>): Promise<T>;
  /** Buffers for float32 tensors of these shapes. */
  allocate(inputs: Tensors): Promise<Slots>;
}

/** The input buffers of a captured graph, which must be the same on every run. */
export interface Slots {
  inputs: Record<string, Ort.Tensor>;
  write(inputs: Tensors): Promise<void>;
  release(): void;
}

type Create = (model: GraphModel, options: Ort.InferenceSession.SessionOptions) => Promise<Ort.InferenceSession>;

/** Opens sessions of static shapes with ONNX Runtime's graph capture. That fails for a graph with a node on the CPU. */
export function capturer(
  model: GraphModel,
  general: Ort.InferenceSession,
  create: Create,
  transport: GpuTransport,
): Capture {
  return async (inputs, wanted, inFloat16) => {
    const graph = inFloat16 ? toFloat16(model.graph) : withComputedOutputs(model.graph);
    if (!graph) return undefined;
    const session = await create(
      { ...model, graph },
      {
        // The flag reaches the provider only when that is named by an object.
        executionProviders: [{ name: 'webgpu' }],
        enableGraphCapture: true,
        preferredOutputLocation: 'gpu-buffer',
        freeDimensionOverrides: lengthsByName(general, inputs),
      },
    );
    const slots = await transport.allocate(inputs);
    // The runtime must own the outputs' buffers: it forgets any that it was given after the first run.
    const replay = () => session.run(slots.inputs, wanted, { logSeverityLevel: 4 });
    const finish = (results: Record<string, Ort.Tensor>, filters: RowFilter[]): Promise<Tensors> =>
      transport.fetch(results, filters).finally(() => {
        for (const result of Object.values(results)) result.dispose();
      });
    const dispose = (): Promise<void> => session.release().finally(slots.release);
    try {
      // The first run records. Its input is a dummy, so a replay that merely repeats this run's results fails its check.
      await slots.write(dummyLike(inputs));
      await finish(await replay(), []);
    } catch (thrown) {
      await dispose();
      throw thrown;
    }
    return {
      async run(given, filters) {
        await slots.write(given);
        return finish(await transport.gather(replay), filters);
      },
      dispose,
    };
  };
}

const dummyLike = (inputs: Tensors): Tensors =>
  mapValues(inputs, ({ shape }) => ({
    type: 'float32',
    shape,
    data: new Float32Array(sizeOf(shape)).map((_, i) => (i * 37) % 101),
  }));

function lengthsByName({ inputMetadata }: Ort.InferenceSession, inputs: Tensors): Record<string, number> {
  const entries = inputMetadata.flatMap((input) =>
    (input.isTensor ? input.shape : []).flatMap((length, axis) =>
      typeof length === 'string' && length ? [[length, inputs[input.name]?.shape[axis]]] : [],
    ),
  );
  return Object.fromEntries(entries);
}
