// The models that make.py converted, against what LiteRT's interpreter gave for them.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { schedule } from '../../../packages/compiler/src/schedule/schedule';
import { engineFor, optimised, TARGETS } from '../../../packages/compiler/test/support';
import { errorOf, expectOutputs, readRunnable, runOnce } from '../openvino/run';
import { readCase } from '../tensorflow/cases';

const RECORDED = join(import.meta.dirname, 'recorded');
const NOT_COMPILED = ['lstm', 'signatures', 'free-size', 'operators'];

/** Integer kernels round in their own ways, and for dynamic range LiteRT rounds activations that here stay floats. */
const toleranceOf = (name) => (/int8|dynamic/.test(name) ? 0.02 : /int16/.test(name) ? 1e-3 : 2e-5);

async function open(name, options = {}) {
  const { model, runs } = readCase(join(RECORDED, name));
  return { runs, runnable: await readRunnable(model.source, { graph: model.graph, ...options }) };
}

test.for(readdirSync(RECORDED).filter((name) => name !== 'classifiers'))('%s gives what LiteRT gave', async (name) => {
  const { runnable, runs } = await open(name);
  const engines = {
    onnxruntime: optimised,
    ...(!NOT_COMPILED.includes(name) && { compiler: engineFor(TARGETS.plain) }),
  };
  for (const [label, engine] of Object.entries(engines))
    for (const { inputs, outputs } of runs)
      expectOutputs(await runOnce(engine, runnable, inputs), outputs, toleranceOf(name), label);
});

test('a static int8 model reaches the compiler as integer layers, with one transpose at each end', async () => {
  const { runnable } = await open('cnn-int8-float-ports');
  expect(runnable.graph.nodes.filter(({ op }) => op === 'Transpose').length).toBeLessThanOrEqual(3);
  const layers = (await schedule(runnable)).kernels.filter(({ kind }) => kind === 'conv');
  // All but the transposed convolution.
  expect(layers.filter(({ filters }) => filters.largest === undefined)).toHaveLength(1);
});

test('a layer norm becomes one kernel', async () => {
  const { kernels } = await schedule((await open('encoder')).runnable);
  expect(kernels.filter(({ method }) => method === 'layer')).toHaveLength(1);
});

test('free lengths stay free, and "shapes" sets them', async () => {
  const shapesOf = async (name, options) => (await open(name, options)).runnable.inputs.map(({ shape }) => shape);
  expect(await shapesOf('free-size')).toEqual([[null, null, null, 3]]);
  expect(await shapesOf('cnn')).toEqual([[null, 12, 10, 3]]);
  for (const name of ['cnn', 'signatures']) expect((await open(name)).runnable.batched, name).toBe(true);

  const { runnable, runs } = await open('free-size', { shapes: { x: [2, 7, 5] } });
  expectOutputs(await runOnce(engineFor(TARGETS.plain), runnable, runs[1].inputs), runs[1].outputs, 2e-5, 'reshaped');
});

test('a signature names the ports', async () => {
  const { runnable } = await open('signatures', { graph: undefined });
  expect(runnable.inputs).toMatchObject([{ name: 'x', aliases: ['serving_default_x:0'] }]);
  expect(runnable.outputs).toMatchObject([{ name: 'scores', shape: [null, 2] }]);
  await expect(open('signatures', { graph: { signature: 'other' } })).rejects.toMatchObject({
    code: 'invalid-config',
    remedy: expect.stringContaining('"compare"'),
  });
});

test('":real" fetches the numbers that a quantised output stands for', async () => {
  const { runnable, runs } = await open('cnn-int8', { graph: { fetches: ['scores:real'] } });
  const { scores } = await runOnce(optimised, runnable, runs[0].inputs);
  // TFLite's specification fixes the scale and zero point of a softmax.
  const data = Float32Array.from(runs[0].outputs.scores.data, (code) => (code + 128) / 256);
  expect(scores.type).toBe('float32');
  expect(errorOf(scores, { data })).toBeLessThan(0.02);
});
