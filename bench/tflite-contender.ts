// Runs one engine for bench/tflite.ts. The compiler runs in a worker, as in a pipeline, and its helpers run this script
// too. LiteRT.js runs in the page, since it loads its WASM with a script tag.

import { loadAndCompile, loadLiteRt, Tensor } from '@litertjs/core';
import { compiledEngine } from '../packages/engines/src/compiled/engine';
import { readTflite } from '../packages/formats/src/tflite/read';
import { serveCalls, timeRuns } from './serve-calls';

/** Each opens a model, and gives a function that takes a picture and gives the numbers of every output. */
const ENGINES = {
  async compiled(bytes, threads, shape) {
    const startHelper = () => new Worker(import.meta.url, { type: 'module', name: 'helper' });
    const session = await compiledEngine({ threads, startHelper }).open(readTflite({ bytes }, {}).runnable);
    const names = session.outputs.map(({ name }) => name);
    return async (data) => {
      const outputs = await session.run({ [session.inputs[0].name]: { type: 'float32', shape, data } }, names);
      return names.map((name) => outputs[name].data);
    };
  },
  async litert(bytes, threads, shape) {
    await loadLiteRt('/bench/node_modules/@litertjs/core/wasm/', { threads: threads > 1 });
    const model = await loadAndCompile(bytes, { accelerator: 'wasm', cpuOptions: { numThreads: threads } });
    return async (data) => {
      const input = new Tensor(data, shape);
      const outputs = await model.run([input]);
      const numbers = outputs.map((output) => output.toTypedArray());
      for (const tensor of [input, ...outputs]) tensor.delete();
      return numbers;
    };
  },
};

const bytesAt = async (url) => new Uint8Array(await (await fetch(url)).arrayBuffer());

let run: () => Promise<Float32Array[]>;
export const METHODS = {
  /** Gives the first output for the picture. */
  async open({ engine, model, picture, shape, threads }) {
    const data = Float32Array.from(await bytesAt(picture), (pixel) => pixel / 255);
    const infer = await ENGINES[engine](await bytesAt(model), threads, shape);
    run = () => infer(data);
    return [...(await run())[0]];
  },
  measure: (ms) => timeRuns(run, ms),
};

if (typeof document === 'undefined') serveCalls(METHODS);
