// Runs one engine for bench/networks.ts, in a worker. The compiler's helpers run this script too.

import { targetOf } from '../packages/compiler/src/wasm/emit/target';
import { compiledEngine } from '../packages/engines/src/compiled/engine';
import { readOnnx } from '../packages/formats/src/onnx/read';
import { matrixProduct } from './networks-product';
import { serveCalls, tensorFor, timeRuns } from './serve-calls';

const ORT = '/node_modules/onnxruntime-web/dist/ort.wasm.min.mjs';
const PRODUCTS = 1000;

let engine: ReturnType<typeof compiledEngine> | undefined;
/** Each opens a model for an input, and gives a function that runs it. */
const ENGINES = {
  async compiled({ threads, workers, isPlain, ranges }, bytes, feedsFor) {
    const startHelper = () => new Worker(import.meta.url, { type: 'module', name: 'helper' });
    engine ??= compiledEngine({ threads, workers, startHelper, target: targetOf(!isPlain) });
    const session = await engine.open(Object.assign((await readOnnx({ bytes }, {})).runnable, { ranges }));
    const names = session.outputs.map(({ name }) => name);
    const feeds = feedsFor(session.inputs.map(({ name }) => name));
    return () => session.run(feeds, names);
  },
  async onnxruntime({ threads }, bytes, feedsFor) {
    const ort = await import(/* @vite-ignore */ ORT);
    ort.env.wasm.numThreads = threads;
    const session = await ort.InferenceSession.create(bytes, { executionProviders: ['wasm'], logSeverityLevel: 3 });
    const tensors = Object.entries(feedsFor(session.inputNames));
    const feeds = Object.fromEntries(
      tensors.map(([name, { type, data, shape }]) => [name, new ort.Tensor(type, data, shape)]),
    );
    return () => session.run(feeds);
  },
};

let run: () => unknown;
const METHODS = {
  /** Gives the first result, with its outputs in order of name. */
  async open({ engine: name, url, ...options }) {
    const bytes = new Uint8Array(await (await fetch(url)).arrayBuffer());
    const feedsFor = (inputs) => Object.fromEntries(inputs.map((input) => [input, tensorFor(input, options)]));
    run = await ENGINES[name](options, bytes, feedsFor);
    const outputs = Object.entries(await run()).sort(([a], [b]) => a.localeCompare(b));
    return outputs.flatMap(([, output]) => [...output.data.subarray(0, 2000)]);
  },
  /** Gives its multiply-adds. */
  async openProduct(form) {
    const { multiply, multiplyAdds } = matrixProduct(form);
    run = () => multiply(PRODUCTS);
    return multiplyAdds * PRODUCTS;
  },
  measure: (ms) => timeRuns(run, ms),
};

serveCalls(METHODS);
