import { setFlagsFromString } from 'node:v8';
import * as ort from 'onnxruntime-node';
import { describe, expect, test } from 'vitest';
import { joinTensors, picturesOf } from '../../packages/core/src/index';
import { compiledEngine } from '../../packages/engines/src/compiled/engine';
import { hasRelaxedSimd } from '../../packages/engines/src/compiled/wasm/module';
import { onnxEngine } from '../../packages/engines/src/onnx/engine';
import { GraphBuilder } from '../../packages/formats/src/onnx/graph-builder';
import { tensorWriter } from '../../packages/vision/src/pixels/to-tensor';
import { seeded, uniform } from '../support/random';
import { randomNetwork } from './networks';

// Node 20 has relaxed SIMD only behind a flag.
if (!hasRelaxedSimd()) setFlagsFromString('--experimental-wasm-relaxed-simd');

const NETWORKS = Number(process.env.NETWORKS ?? 300);
// Its own rewrites are off, so that it does just what the graph says.
const oracle = onnxEngine(ort, { intraOpNumThreads: 1, graphOptimizationLevel: 'disabled' });

describe.each([false, true])('with relaxed SIMD %s', (relaxed) => {
  test(`${NETWORKS} random networks agree with ONNX Runtime, also over memory that an earlier run has filled`, async () => {
    const engine = compiledEngine({ threads: 1, relaxed });
    for (let seed = 1; seed <= NETWORKS; seed++) {
      const { program, x } = randomNetwork(relaxed ? -seed : seed);
      const names = program.outputs.map(({ name }) => name);
      const [ours, theirs] = [await engine.open(program), await oracle.open(program)];
      await ours.run({ x: { ...x, data: x.data.map(() => Number.NaN) } }, names);
      const [found, expected] = [await ours.run({ x }, names), await theirs.run({ x }, names)];
      await theirs.dispose();
      for (const name of names) {
        const { shape, data } = expected[name];
        const scale = data.reduce((most, value) => Math.max(most, Math.abs(value)), 1);
        const worst = data.reduce((most, value, i) => Math.max(most, Math.abs(value - found[name].data[i])), 0);
        expect(found[name].shape, `seed ${seed}, ${name}`).toEqual(shape);
        expect(worst / scale, `seed ${seed}, ${name}`).toBeLessThan(2e-5);
      }
    }
  });
});

test('pictures give what the tensors made of them give, and are never made into tensors', async () => {
  const engine = compiledEngine({ threads: 1 });
  const write = tensorWriter({
    layout: 'nchw',
    colour: 'bgr',
    mean: [100, 120, 140],
    scale: [50, 60, 70],
    type: 'float32',
  });
  const networks = Array.from({ length: 100 }, (_, seed) => randomNetwork(seed)).filter(({ x }) => x.shape[1] === 3);
  expect(networks.length).toBeGreaterThan(20);
  for (const [
    index,
    {
      program,
      x: { shape },
    },
  ] of networks.entries()) {
    const [batch, , height, width] = shape;
    const random = seeded(index);
    const picture = () =>
      write({ width, height, data: new Uint8ClampedArray(uniform(random, width * height * 4, 0, 255)) });
    const x = joinTensors(Array.from({ length: batch }, picture), shape);
    const session = await engine.open(program);
    const { y } = await session.run({ x }, ['y']);
    expect(picturesOf(x)).toBeDefined();
    const expected = (await session.run({ x: { ...x } }, ['y'])).y;
    expect([...y.data]).toEqual([...expected.data].map((value) => expect.closeTo(value, 4)));
  }
});

function network(shape, build) {
  const graph = new GraphBuilder();
  graph.output('y', build(graph, graph.input('x', shape)), ['n']);
  return graph.finish();
}

const filters = (...shape) => ({ shape, data: new Float32Array(shape.reduce((a, b) => a * b)) });
const PICTURE = [1, 4, 8, 8];

test.each([
  ['"Softmax"', PICTURE, (graph, x) => graph.op('Softmax', [x])],
  ['not one float32 [N,C,H,W]', [1, 4], (graph, x) => graph.op('Relu', [x])],
  ['a grouped convolution', PICTURE, (graph, x) => graph.conv(x, filters(4, 2, 1, 1), undefined, { group: 2 })],
  ['dilated', PICTURE, (graph, x) => graph.op('MaxPool', [x], { kernel_shape: [2, 2], dilations: [2, 2] })],
  ['this broadcast', PICTURE, (graph, x) => graph.op('Add', [x, graph.constant(new Float32Array(8))])],
  [
    'this padding',
    PICTURE,
    (graph, x) => graph.op('Pad', [x, graph.integers([0, 0, 1, 1, 0, 0, 1, 1])], { mode: 'edge' }),
  ],
  [
    'this padding',
    PICTURE,
    (graph, x) =>
      graph.op('Pad', [x, graph.integers([0, 0, 1, 1, 0, 0, 1, 1]), graph.constant(Float32Array.of(Number.NaN), [])]),
  ],
  [
    'a division by zero',
    PICTURE,
    (graph, x) => graph.op('Div', [x, graph.constant(Float32Array.of(1, 0, 1, 1), [4, 1, 1])]),
  ],
  [
    'longer than the window',
    PICTURE,
    (graph, x) => graph.op('MaxPool', [x], { kernel_shape: [1, 1], strides: [4, 4], auto_pad: 'SAME_UPPER' }),
  ],
  ['this reshape', ['n', 4, 8, 8], (graph, x) => graph.op('Reshape', [x, graph.integers([1, -1])])],
  [
    'just repeat pixels',
    PICTURE,
    (graph, x) => graph.op('Resize', [x, '', graph.constant(new Float32Array([1, 1, 2, 2]))], { mode: 'linear' }),
  ],
])('it refuses what it does not cover: %s', async (reason, shape, build) => {
  await expect(compiledEngine({ threads: 1 }).open(network(shape, build))).rejects.toThrow(reason);
});

test('a picture that is too small for the network is an error', async () => {
  const session = await compiledEngine({ threads: 1 }).open(
    network([1, 1, 'h', 'w'], (graph, x) => graph.conv(x, filters(1, 1, 3, 3))),
  );
  const x = { type: 'float32', shape: [1, 1, 2, 2], data: new Float32Array(4) };
  await expect(session.run({ x }, ['y'])).rejects.toMatchObject({ code: 'tensor-mismatch' });
});

test('"VALID" overrides the pads beside it, as in ONNX Runtime', async () => {
  const attributes = { kernel_shape: [2, 2], auto_pad: 'VALID', pads: [1, 1, 1, 1] };
  const session = await compiledEngine({ threads: 1 }).open(
    network([1, 1, 2, 3], (graph, x) => graph.op('MaxPool', [x], attributes)),
  );
  const x = { type: 'float32', shape: [1, 1, 2, 3], data: Float32Array.of(1, 2, 3, 4, 5, 6) };
  expect((await session.run({ x }, ['y'])).y).toMatchObject({ shape: [1, 1, 1, 2], data: Float32Array.of(5, 6) });
});
