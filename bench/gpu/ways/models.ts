import type { Image, Tensor } from '../../../packages/core/src';
import { MOST_WASM_THREADS } from '../../../packages/engines/src/threads';
import { decodeOnnx } from '../../../packages/formats/src/onnx/decode';
import { writeOnnx } from '../../../packages/formats/src/onnx/write';
import { removeUnreadInputs } from '../../../packages/graph/src/passes/unread-inputs';
import { readData } from '../archive';
import { importOrt, type Provider } from '../page/ort';
import { openPipeline, type Settings } from './pipelines';
import { dataOf, type Runner, timed } from './runner';

/** An ONNX file of the archive, with one input. */
export interface Model {
  file: string;
  inputOf(frame: Image): Tensor;
}

/** A model in our engine. Its time is taken in the worker, since the peer has no message to wait for. */
export async function inEngine({ file, inputOf }: Model, settings: Settings): Promise<Runner> {
  const bytes = readData(file);
  const { outputs: ports } = decodeOnnx(bytes);
  const config = {
    inputs: { input: 'tensor' },
    models: { net: bytes },
    steps: { net: { use: 'model.run', with: { model: 'net' }, in: { input: 'input' } } },
    outputs: Object.fromEntries(ports.map(({ name }) => [name, `net.${name}`])),
  };
  const run = await openPipeline<Record<string, Tensor>>(config, settings);
  return (frame) => {
    const { type, shape, data } = inputOf(frame);
    return async () => {
      const { outputs, timings, by } = await run({ input: { type, shape, data } });
      return { outputs: dataOf(outputs), ms: timings.models.net?.ms as number, by };
    };
  };
}

/** ONNX Runtime would have every input fed, and SFace lists 38 MB of them that no node reads. */
function withoutUnreadInputs(bytes: Uint8Array): Uint8Array {
  return writeOnnx(removeUnreadInputs(decodeOnnx(bytes)));
}

/** A model in onnxruntime-web, with its default settings and as many threads as ours. */
export async function inPlainOrt({ file, inputOf }: Model, provider: Provider): Promise<Runner> {
  const ort = await importOrt(provider);
  ort.env.logLevel = 'error';
  ort.env.wasm.numThreads = provider === 'wasm' ? Math.min(navigator.hardwareConcurrency, MOST_WASM_THREADS) : 1;
  const options = { executionProviders: [provider], logSeverityLevel: 3 } as const;
  const session = await ort.InferenceSession.create(withoutUnreadInputs(readData(file)), options);
  return (frame) => {
    const { shape, data } = inputOf(frame);
    const feeds = { [session.inputNames[0] as string]: new ort.Tensor(data as Float32Array, shape) };
    return () => timed(async () => dataOf(await session.run(feeds)));
  };
}
