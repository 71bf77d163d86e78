// Counts what an engine asks of the device for bench/dispatches.ts, in a worker.
import { loadReference } from '../packages/compiler/src/program/reference';
import { schedule } from '../packages/compiler/src/schedule/schedule';
import { gpuBackend } from '../packages/compiler/src/webgpu/backend';
import { mapValues } from '../packages/core/src';
import { readOnnx } from '../packages/formats/src/onnx/read';
import { openDevice } from '../packages/gpu/src/device';
import { forPeer } from './gpu/model-rows';
import { CAPTURED, replayer } from './gpu/ways/models';
import { serveCalls, tensorFor } from './serve-calls';

const ORT = '/node_modules/onnxruntime-web/dist/ort.webgpu.min.mjs';
const [WARM_UP_RUNS, RUNS] = [6, 12];

const noCounts = () => ({ dispatches: 0, submissions: 0, reads: 0, made: 0, ms: 0 });
let [counts, since, waiting] = [noCounts(), 0, 0];

function watch({ prototype }, method, instead) {
  const original = prototype[method];
  prototype[method] = function (...given) {
    return instead(original.bind(this), given);
  };
}
const counting = (name) => (call, given) => ++counts[name] && call(...given);

// A dispatch is encoded and validated, but has no workgroups, since a software adapter would take minutes over them.
watch(GPUComputePassEncoder, 'dispatchWorkgroups', (call) => ++counts.dispatches && call(0));
// It would also take seconds to compile each kernel, unless that does nothing.
watch(GPUDevice, 'createShaderModule', (call, [{ code, ...rest }]) =>
  call({ ...rest, code: code.replace(/fn main\([^{]*\{/, '$& if (true) { return; }') }),
);
watch(GPUQueue, 'submit', counting('submissions'));
for (const kind of ['Buffer', 'BindGroup', 'ComputePipeline', 'ComputePipelineAsync'])
  watch(GPUDevice, `create${kind}`, counting('made'));
// The script's time runs from the call to the first wait for a read-back, and on from each such wait to the next.
watch(GPUBuffer, 'mapAsync', (call, given) => {
  counts.reads++;
  if (waiting++ === 0) counts.ms += performance.now() - since;
  return call(...given).finally(() => {
    if (--waiting === 0) since = performance.now();
  });
});

async function openOrt(bytes, feedsFor, options) {
  const ort = await import(/* @vite-ignore */ ORT);
  ort.env.logLevel = 'error';
  ort.env.wasm.numThreads = 1;
  const plain = await ort.InferenceSession.create(bytes, { executionProviders: ['webgpu'], logSeverityLevel: 3 });
  const feeds = feedsFor(plain.inputNames);
  if (!options) return () => plain.run(mapValues(feeds, ({ type, data, shape }) => new ort.Tensor(type, data, shape)));
  const lengths = plain.inputMetadata.flatMap(({ name, shape }) =>
    shape.map((dim, axis) => [dim, feeds[name].shape[axis]]),
  );
  const freeDimensionOverrides = Object.fromEntries(lengths.filter(([dim]) => typeof dim === 'string'));
  const session = await ort.InferenceSession.create(bytes, { ...options, freeDimensionOverrides, logSeverityLevel: 4 });
  const run = await replayer(ort, session);
  return () => run(feeds);
}

const ENGINES = {
  async compiled(bytes, feedsFor) {
    const backend = gpuBackend(await openDevice(await navigator.gpu.requestAdapter()), loadReference);
    const model = (await readOnnx({ bytes }, {})).runnable;
    const session = await (await backend.emit(await schedule(model))).load();
    const [feeds, names] = [feedsFor(session.inputs.map(({ name }) => name)), session.outputs.map(({ name }) => name)];
    return async () => {
      await session.run(feeds, names);
    };
  },
  onnxruntime: (bytes, feedsFor) => openOrt(bytes, feedsFor),
  captured: (bytes, feedsFor) => openOrt(bytes, feedsFor, structuredClone(CAPTURED)),
};

serveCalls({
  /** The counts of a steady run, with the least time. */
  async count({ engine, url, hasUnreadInputs, ...input }) {
    const file = new Uint8Array(await (await fetch(url)).arrayBuffer());
    const bytes = hasUnreadInputs && engine !== 'compiled' ? forPeer(file) : file;
    const feedsFor = (names) => Object.fromEntries(names.map((name) => [name, tensorFor(name, input)]));
    const run = await ENGINES[engine](bytes, feedsFor);
    const times = [];
    for (let index = 0; index < WARM_UP_RUNS + RUNS; index++) {
      [counts, since] = [noCounts(), performance.now()];
      await run();
      times.push(counts.ms);
    }
    return { ...counts, ms: Math.min(...times.slice(WARM_UP_RUNS)) };
  },
});
