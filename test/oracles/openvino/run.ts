import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { expect } from 'vitest';
import { onnxEngine } from '../../../packages/engines/src/onnx/engine';
import { readModel } from '../../../packages/formats/src/read-model';

export async function readRunnable(path, needs = {}) {
  const beside = (name) => readFile(join(dirname(path), name));
  return (await readModel({ address: path, name: basename(path), bytes: await readFile(path), beside }, needs))
    .runnable;
}

export async function engines() {
  // Most of ONNX Runtime's WASM runs too briefly here to repay optimising. This is 100 times the default.
  setFlagsFromString('--wasm-tiering-budget=180000000');
  const [native, web] = await Promise.all([import('onnxruntime-node'), import('onnxruntime-web')]);
  web.env.wasm.numThreads = 1;
  return {
    'onnxruntime-node': onnxEngine(native, { intraOpNumThreads: 1 }),
    'onnxruntime-web': onnxEngine(web, { executionProviders: ['wasm'] }),
  };
}

export async function runOnce(engine, runnable, inputs) {
  const session = await engine.open(runnable);
  const names = runnable.outputs.map(({ name }) => name);
  return session.run(inputs, names).finally(session.dispose);
}

/** As a share of the largest expected value, or of 1 if that is more. */
export function errorOf(actual, expected) {
  let [error, largest] = [0, 1];
  for (const [i, value] of expected.data.entries()) {
    if (value !== actual.data[i]) error = Math.max(error, Math.abs(Number(value) - Number(actual.data[i])));
    largest = Math.max(largest, Math.abs(Number(value)) || 0);
  }
  return error / largest;
}

export function expectOutputs(actual, expected, tolerance, label) {
  expect(Object.keys(actual).sort(), label).toEqual(Object.keys(expected).sort());
  for (const [name, tensor] of Object.entries(expected)) {
    expect([actual[name].type, actual[name].shape], `${label}: ${name}`).toEqual([tensor.type, tensor.shape]);
    expect(errorOf(actual[name], tensor), `${label}: ${name}`).toBeLessThanOrEqual(tolerance);
  }
}

export const portsOf = (ports) => ports.map(({ name, aliases = [], shape }) => ({ name, aliases, shape }));
