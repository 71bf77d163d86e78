import {
  type ElementType,
  mapValues,
  type Port,
  type RowFilter,
  type Tensor,
  type TensorData,
  type Tensors,
  toMemory,
} from '@inferloom/core';
import { bytesOf } from '@inferloom/graph/constants';
import type { GraphModel } from '@inferloom/graph/model';
import { splitLargeMeans } from '@inferloom/graph/passes/split-means';
import { unpackWeights } from '@inferloom/graph/passes/unpack-weights';
import { decodeElements, encodeElements } from '@inferloom/graph/tensor/bytes';
import type * as Ort from 'onnxruntime-web';
import pLimit from 'p-limit';
import type { Engine } from '../engine';
import { capturer, type GpuTransport } from './capture';
import { createExact } from './optimiser';
import { withReplays } from './replays';

/** onnxruntime-web and onnxruntime-node have the same interface. */
export type OnnxRuntime = Pick<typeof Ort, 'InferenceSession' | 'Tensor' | 'env'>;

/** Wraps each call into the runtime. Node uses it to keep the thread alive while native code runs. */
export type Guard = <T>(work: () => Promise<T>) => Promise<T>;

const FATAL_ONLY = 4;

export function onnxEngine(
  ort: OnnxRuntime,
  options: Ort.InferenceSession.SessionOptions,
  { guard = (work) => work(), transport }: { guard?: Guard; transport?: GpuTransport } = {},
): Engine<GraphModel> {
  // Overlapping calls corrupt a WASM instance, even across sessions.
  const queue = pLimit(1);
  const serially: Guard = (work) => queue(() => guard(work));
  ort.env.logLevel = 'fatal';

  async function feed(tensor: Tensor): Promise<{ tensor: Ort.Tensor; release?(): void }> {
    const resident = await transport?.feed(tensor);
    if (resident) return resident;
    if (transport) await toMemory(tensor);
    return { tensor: toOrt(ort, tensor) };
  }

  function create(model: GraphModel, more: Ort.InferenceSession.SessionOptions) {
    return createExact(model, ({ bytes, externalData }, settings) =>
      ort.InferenceSession.create(bytes, {
        // `create` writes into its options.
        ...structuredClone(options),
        extra: { ...structuredClone(options.extra), ...settings },
        logSeverityLevel: FATAL_ONLY,
        ...(externalData.length > 0 && { externalData }),
        ...more,
      }),
    );
  }

  return {
    async open(given) {
      const model = { ...given, graph: splitLargeMeans(unpackWeights(given.graph)) };
      const { inputs, outputs, batched } = model;
      const areFloats = (ports: Port[]): boolean => ports.every(({ type }) => type === 'float32');
      // Read the outputs back together, where the runtime would read each separately.
      const fetcher = areFloats(outputs) ? transport : undefined;
      const session = await serially(() => create(model, fetcher ? { preferredOutputLocation: 'gpu-buffer' } : {}));
      const replays =
        fetcher && areFloats(inputs)
          ? withReplays(run, capturer(model, session, create, fetcher), await fetcher.hasFloat16())
          : undefined;

      async function run(feeds: Tensors, wanted: readonly string[], filters: RowFilter[]): Promise<Tensors> {
        const fed = await Promise.all(Object.values(feeds).map(feed));
        let results: Record<string, Ort.Tensor> = {};
        try {
          const entries = Object.keys(feeds).map((name, index) => [name, fed[index]?.tensor]);
          results = await session.run(Object.fromEntries(entries), wanted, { logSeverityLevel: FATAL_ONLY });
          if (fetcher) return await fetcher.fetch(results, filters);
          return mapValues(results, fromOrt);
        } finally {
          for (const { release } of fed) release?.();
          if (fetcher) for (const result of Object.values(results)) result.dispose();
        }
      }

      return {
        inputs,
        outputs,
        batched,
        ...(transport && { device: transport.device, takesImages: true }),
        run: (feeds, wanted, signal, filters = []) =>
          serially(async () => {
            signal?.throwIfAborted();
            return transport
              ? transport.watch(() => (replays?.run ?? run)(feeds, wanted, filters))
              : run(feeds, wanted, filters);
          }),
        dispose: () =>
          serially(async () => {
            await replays?.dispose();
            await session.release();
          }),
      };
    },
  };
}

function toOrt(ort: OnnxRuntime, { type, shape, data }: Tensor): Ort.Tensor {
  if (type !== 'float16') return new ort.Tensor(type, data, shape);
  return new ort.Tensor(type, new Uint16Array(encodeElements({ type, data }).buffer), shape);
}

function fromOrt({ type, dims, data }: Ort.Tensor): Tensor {
  const shape = [...dims];
  if (type !== 'float16') return { type: type as ElementType, shape, data: data as TensorData };
  return { type, shape, data: decodeElements(type, bytesOf(data as Uint16Array)) };
}
