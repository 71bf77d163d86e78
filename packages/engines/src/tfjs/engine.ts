import {
  type ElementType,
  failure,
  mapValues,
  type Port,
  reasonOf,
  type Session,
  type Tensor,
  type TensorData,
  type Tensors,
} from '@inferloom/core';
import type { TfjsModel } from '@inferloom/formats/runnable';
import { setWasmPaths } from '@tensorflow/tfjs-backend-wasm';
import type { Engine } from '../engine';
import '@tensorflow/tfjs-backend-webgpu';
import type { WebGPUBackend } from '@tensorflow/tfjs-backend-webgpu';
import { loadGraphModel } from '@tensorflow/tfjs-converter';
import * as tf from '@tensorflow/tfjs-core';
import { loadLayersModel } from '@tensorflow/tfjs-layers';
import pLimit from 'p-limit';
import { diagnoseBinary } from '../binary';
import type { Guard } from '../onnx/engine';
import { checkLinks, withinWeights } from './check-layers';

type Feeds = Record<string, tf.Tensor>;

interface Network extends Pick<Session, 'inputs' | 'outputs' | 'batched'> {
  execute(feeds: Feeds, outputs: string[]): Promise<tf.Tensor | tf.Tensor[]>;
  dispose(): void;
}

// The active backend is global to the thread, so every engine here shares one queue.
const queue = pLimit(1);

/** Starts TensorFlow.js. `wasm` is the URL, or in Node the path, of its SIMD binary. `guard` wraps each call into it. */
export async function startTfjs(
  backend: 'wasm' | 'webgpu',
  wasm: string,
  guard: Guard = (work) => work(),
): Promise<Engine<TfjsModel>> {
  const queued: Guard = (work) => queue(() => guard(work));
  const onBackend: Guard = (work) =>
    queued(async () => {
      if (tf.engine().backendName !== backend && !(await tf.setBackend(backend))) {
        throw failure('backend-unavailable', `TensorFlow.js could not start on ${backend}.`, 'Choose another backend.');
      }
      return work();
    });

  tf.enableProdMode();
  if (backend === 'wasm') {
    // Its threads are blob: workers made from a function's text, which minifiers and a CSP both break.
    tf.env().set('WASM_HAS_MULTITHREAD_SUPPORT', false);
    setWasmPaths({
      'tfjs-backend-wasm.wasm': wasm,
      'tfjs-backend-wasm-simd.wasm': wasm,
      'tfjs-backend-wasm-threaded-simd.wasm': wasm,
    });
  }
  await onBackend(async () => {}).catch((thrown) =>
    backend === 'wasm' ? diagnoseBinary(wasm, thrown) : Promise.reject(thrown),
  );

  return {
    async open(runnable) {
      const network = await onBackend(() =>
        runnable.kind === 'graph' ? loadGraph(toHandler(runnable)) : loadLayers(runnable),
      );
      const { inputs, outputs, batched } = network;
      return {
        inputs,
        outputs,
        batched,
        device: backend === 'webgpu' ? () => onBackend(async () => (tf.backend() as WebGPUBackend).device) : undefined,
        run: (feeds, wanted, signal) =>
          onBackend(() => {
            signal?.throwIfAborted();
            return run(network, feeds, [...wanted]);
          }),
        dispose: () => onBackend(async () => network.dispose()),
      };
    },
  };
}

function toHandler({ json, weightSpecs, weightData }: TfjsModel): tf.io.IOHandler {
  const shards = weightData.map((shard) => new Uint8Array(shard).buffer);
  return tf.io.fromMemory({ ...json, weightSpecs, weightData: shards } as tf.io.ModelArtifacts);
}

async function run(network: Network, inputs: Tensors, wanted: string[]): Promise<Tensors> {
  const feeds = mapValues(inputs, ({ type, shape, data }) =>
    tf.tensor(data as Float32Array, shape, type as tf.DataType),
  );
  let results: tf.Tensor[] = [];
  try {
    results = [await network.execute(feeds, wanted)].flat();
    const read = async (result: tf.Tensor, index: number): Promise<[string, Tensor]> => [
      wanted[index] as string,
      {
        type: result.dtype as ElementType,
        shape: [...result.shape],
        data: (await result.data()).slice() as TensorData,
      },
    ];
    return Object.fromEntries(await Promise.all(results.map(read)));
  } finally {
    // An output that is one of the model's own constants must outlive the run.
    tf.dispose([feeds, results.filter((result) => !result.kept)]);
  }
}

function toPort(name: string, dtype: string | undefined, shape: (number | null)[] | undefined): Port {
  const lengths = shape?.map((length) => (length === null || length < 0 ? null : length));
  return { name, type: (dtype ?? 'float32') as ElementType, shape: lengths };
}

async function loadLayers(runnable: TfjsModel): Promise<Network> {
  checkLinks(runnable.json.modelTopology);
  const model = await withinWeights(runnable, () => loadLayersModel(toHandler(runnable)));
  // A port has its layer's name, as in Keras, and a number too when the layer gives several.
  const portsOf = (tensors: typeof model.inputs): Port[] =>
    tensors.map(({ sourceLayer, dtype, shape }, index) => {
      const earlier = tensors.slice(0, index).filter((other) => other.sourceLayer === sourceLayer).length;
      return toPort(earlier > 0 ? `${sourceLayer.name}:${earlier}` : sourceLayer.name, dtype, shape);
    });
  const [inputs, outputs] = [portsOf(model.inputs), portsOf(model.outputs)];
  return {
    inputs,
    outputs,
    batched: [...inputs, ...outputs].every(({ shape }) => shape?.[0] === null),
    execute: async (feeds, wanted) =>
      tf.tidy(() => {
        const results = [model.predictOnBatch(inputs.map(({ name }) => feeds[name] as tf.Tensor))].flat();
        return wanted.map((name) => results[outputs.findIndex((port) => port.name === name)] as tf.Tensor);
      }),
    dispose: () => model.dispose(),
  };
}

interface SignatureEntry {
  resourceId?: number;
  tensorShape?: { dim?: { size?: string | number }[] };
}

async function loadGraph(handler: tf.io.IOHandler): Promise<Network> {
  const model = await loadGraphModel(handler);
  const signature = (model.modelSignature ?? {}) as Partial<
    Record<'inputs' | 'outputs', Record<string, SignatureEntry>>
  >;
  const inputs = model.inputNodes
    .map((name, index) => toPort(name, model.inputs[index]?.dtype, model.inputs[index]?.shape))
    .filter(({ name }) => signature.inputs?.[name]?.resourceId === undefined);
  const outputs = (signature.outputs ? Object.keys(signature.outputs) : model.outputNodes).map((name) =>
    toPort(
      name,
      undefined,
      signature.outputs?.[name]?.tensorShape?.dim?.map(({ size }) => Number(size ?? -1)),
    ),
  );
  let isDynamic = false;
  return {
    inputs,
    outputs,
    // A free first dimension of a graph's output may as well count its detections.
    batched: false,
    async execute(feeds, wanted) {
      // Only trying tells which is right: `execute` refuses control flow, and `executeAsync` warns without it.
      try {
        if (!isDynamic) return model.execute(feeds, wanted);
      } catch (thrown) {
        if (!reasonOf(thrown).includes('executeAsync')) throw thrown;
        isDynamic = true;
      }
      return model.executeAsync(feeds, wanted);
    },
    dispose: () => model.dispose(),
  };
}
