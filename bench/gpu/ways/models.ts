import type * as Ort from 'onnxruntime-web';
import { type Image, mapValues, sizeOf, type Tensor, type Tensors } from '../../../packages/core/src';
import { MOST_WASM_THREADS } from '../../../packages/engines/src/threads';
import { decodeOnnx } from '../../../packages/formats/src/onnx/decode';
import { type Colour, tensorWriter } from '../../../packages/vision/src/pixels/to-tensor';
import type { Host, Provider } from '../work';
import { openPipeline } from './pipelines';
import { dataOf, type Runner, timed } from './runner';

/** A model is fed tensors, or else a picture whose pixels it must first make a tensor of, within its time. */
export type Feeding =
  | { tensorsOf(frame: Image): Tensors }
  | { pictureOf(frame: Image): Image; pixels: { colour: Colour; mean: number; scale: number } };

/** A model in our engine. Its time is taken in the worker, since the peer has no message to wait for. */
export async function inEngine(host: Host, bytes: Uint8Array, feeding: Feeding, backend: Provider): Promise<Runner> {
  const { inputs, outputs: ports } = decodeOnnx(bytes);
  const fed =
    'pixels' in feeding ? { input: 'pixels.tensor' } : Object.fromEntries(inputs.map(({ name }) => [name, name]));
  const config = {
    inputs: 'pixels' in feeding ? { image: 'image' } : mapValues(fed, () => 'tensor'),
    models: { net: bytes },
    steps: {
      ...('pixels' in feeding && { pixels: { use: 'image.toTensor', with: feeding.pixels, in: { image: 'image' } } }),
      net: { use: 'model.run', with: { model: 'net' }, in: fed },
    },
    outputs: Object.fromEntries(ports.map(({ name }) => [name, `net.${name}`])),
  };
  const run = await openPipeline<Tensors>(host, config, { backend });
  return (frame) => {
    const given = 'pixels' in feeding ? { image: feeding.pictureOf(frame) } : feeding.tensorsOf(frame);
    return async () => {
      const { outputs, ms, by } = await run(given);
      return { outputs: dataOf(outputs), ms, by };
    };
  };
}

/** Graph capture needs every input in one buffer for good, and leaves the outputs on the GPU. */
export async function replayer(ort: typeof Ort, session: Ort.InferenceSession) {
  const device = (await ort.env.webgpu.device) as GPUDevice;
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  let slots: Record<string, Ort.Tensor> | undefined;
  return async (feeds: Tensors): Promise<Record<string, { data: unknown }>> => {
    slots ??= mapValues(feeds, ({ type, shape, data }) => {
      const size = 16 * Math.ceil((sizeOf(shape) * (data as Float32Array).BYTES_PER_ELEMENT) / 16);
      return ort.Tensor.fromGpuBuffer(device.createBuffer({ size, usage }), {
        dataType: type as 'float32',
        dims: shape,
      });
    });
    for (const [name, { data }] of Object.entries(feeds))
      device.queue.writeBuffer(slots[name]?.gpuBuffer as GPUBuffer, 0, data as Float32Array<ArrayBuffer>);
    const outputs = Object.entries(await session.run(slots));
    const read = await Promise.all(outputs.map(async ([name, tensor]) => [name, { data: await tensor.getData() }]));
    return Object.fromEntries(read);
  };
}

export const CAPTURED = {
  executionProviders: [{ name: 'webgpu' }],
  enableGraphCapture: true,
  preferredOutputLocation: 'gpu-buffer',
} as const;

/** A model in onnxruntime-web, with as many threads as ours. */
export async function inOrt(
  host: Host,
  bytes: Uint8Array,
  feeding: Feeding,
  provider: Provider,
  isCaptured = false,
): Promise<Runner> {
  const ort = await host.importOrt(provider);
  ort.env.logLevel = 'error';
  const cores = provider === 'wasm' && crossOriginIsolated ? navigator.hardwareConcurrency : 1;
  ort.env.wasm.numThreads = Math.min(cores, MOST_WASM_THREADS);
  const options = isCaptured ? structuredClone(CAPTURED) : { executionProviders: [provider] };
  const session = await ort.InferenceSession.create(bytes, { ...options, logSeverityLevel: 3 });
  const toOrt = ({ type, data, shape }: Tensor) => new ort.Tensor(type as 'float32', data as Float32Array, shape);
  const run = isCaptured ? await replayer(ort, session) : (feeds: Tensors) => session.run(mapValues(feeds, toOrt));
  return (frame) => {
    if ('tensorsOf' in feeding) {
      const feeds = feeding.tensorsOf(frame);
      return () => timed(async () => dataOf(await run(feeds)));
    }
    const [picture, write] = [
      feeding.pictureOf(frame),
      tensorWriter({ layout: 'nchw', type: 'float32', ...feeding.pixels }),
    ];
    return () => timed(async () => dataOf(await run({ [session.inputNames[0] as string]: write(picture) })));
  };
}
