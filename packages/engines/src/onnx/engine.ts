import type { ElementType, Engine, OnnxProgram, Tensor, TensorData } from '@inferloom/core';
import { getFloat16, setFloat16 } from '@petamoriken/float16';
import type * as Ort from 'onnxruntime-web';
import pLimit from 'p-limit';

/** onnxruntime-web and onnxruntime-node have the same interface. */
export type OnnxRuntime = Pick<typeof Ort, 'InferenceSession' | 'Tensor' | 'env'>;

/** Wraps each call into the runtime. Node uses it to keep the thread alive while native code runs. */
export type Guard = <T>(work: () => Promise<T>) => Promise<T>;

const FATAL_ONLY = 4;

export function onnxEngine(
  ort: OnnxRuntime,
  options: Ort.InferenceSession.SessionOptions,
  guard: Guard = (work) => work(),
): Engine<OnnxProgram> {
  // Overlapping calls corrupt a WASM instance, even across sessions.
  const queue = pLimit(1);
  const inTurn: Guard = (work) => queue(() => guard(work));
  ort.env.logLevel = 'fatal';

  return {
    async open({ bytes, externalData, inputs, outputs, batched }) {
      const session = await inTurn(() =>
        ort.InferenceSession.create(bytes, {
          // `create` writes into its options.
          ...structuredClone(options),
          logSeverityLevel: FATAL_ONLY,
          ...(externalData.length > 0 && { externalData }),
        }),
      );
      return {
        inputs,
        outputs,
        batched,
        run: (feeds, wanted, signal) =>
          inTurn(async () => {
            signal?.throwIfAborted();
            const entries = Object.entries(feeds).map(([name, tensor]) => [name, toOrt(ort, tensor)]);
            const results = await session.run(Object.fromEntries(entries), wanted, { logSeverityLevel: FATAL_ONLY });
            return Object.fromEntries(Object.entries(results).map(([name, tensor]) => [name, fromOrt(tensor)]));
          }),
        dispose: () => inTurn(() => session.release()),
      };
    },
  };
}

function toOrt(ort: OnnxRuntime, { type, shape, data }: Tensor): Ort.Tensor {
  if (type !== 'float16') return new ort.Tensor(type, data, shape);
  const halves = new DataView(new ArrayBuffer(data.length * 2));
  for (let i = 0; i < data.length; i++) setFloat16(halves, i * 2, data[i] as number, true);
  return new ort.Tensor(type, new Uint16Array(halves.buffer), shape);
}

function fromOrt({ type, dims, data }: Ort.Tensor): Tensor {
  const shape = [...dims];
  if (type !== 'float16') return { type: type as ElementType, shape, data: data as TensorData };
  const { buffer, byteOffset } = data as Uint16Array;
  const halves = new DataView(buffer, byteOffset);
  return { type, shape, data: Float32Array.from({ length: data.length }, (_, i) => getFloat16(halves, i * 2, true)) };
}
