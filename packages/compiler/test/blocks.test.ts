// Weights that are quantised in blocks, and layers that run in integers from recorded ranges.
import * as ort from 'onnxruntime-node';
import { expect, test } from 'vitest';
import { cosine, modelFiles } from '../../../test/oracles/vision/tools';
import { sizeOf } from '../../core/src/index';
import { readOnnx } from '../../formats/src/onnx/read';
import { writeOnnx } from '../../formats/src/onnx/write';
import { graphModel } from '../../graph/src/model';
import { unpackWeights } from '../../graph/src/passes/unpack-weights';
import { drawing, errorOf, noise } from './drawing';
import { engineFor, oracle, seeds, TARGETS } from './support';

const run = async (engine, program, x) => (await (await engine.open(program)).run({ x }, ['y'])).y.data;

function blockedConvolution(seed) {
  const { graph, between, pick, constant } = drawing(seed);
  const shape = [between(1, 12), between(1, 9), 3, 3];
  const stored = pick([shape, [shape[0], sizeOf(shape.slice(1))]]);
  const [axis, type] = [between(-stored.length, stored.length - 1), pick(['int8', 'uint8'])];
  const block = between(2, 7);
  const ofBlocks = stored.with(axis, Math.ceil(stored.at(axis) / block));
  const bytes = (lengths) =>
    graph.constant(
      Uint8Array.from({ length: sizeOf(lengths) }, () => between(0, 255)),
      lengths,
      type,
    );
  const operands = [bytes(stored), constant(ofBlocks, 0.001, 0.01), ...pick([[], [bytes(ofBlocks)]])];
  const floats = graph.op('DequantizeLinear', operands, { axis, block_size: block });
  const weights = stored === shape ? floats : graph.op('Reshape', [floats, graph.integers(shape)]);
  graph.output('y', graph.op('Conv', [graph.input('x', [1, shape[1], 5, 4]), weights]), [1, shape[0], 3, 2]);
  const program = graphModel({ ...graph.toGraph(), opset: 21, fileVersion: 10 });
  return { program, x: noise(seed, [1, shape[1], 5, 4]) };
}

test('blocks along any axis, whole or not, are unpacked as ONNX Runtime unpacks them', async () => {
  for (const seed of seeds(12, 3)) {
    const { program, x } = blockedConvolution(seed);
    const session = await ort.InferenceSession.create(writeOnnx(program.graph), { intraOpNumThreads: 1 });
    const { y: expected } = await session.run({ x: new ort.Tensor(x.data, x.shape) });
    expect(unpackWeights(program.graph).nodes.map(({ op }) => op)).toEqual(['Conv', 'Identity']);
    for (const engine of [oracle, engineFor(TARGETS.relaxed)])
      expect(errorOf(await run(engine, program, x), expected.data), `seed ${seed}`).toBeLessThan(1e-4);
  }
});

test('an input that no node reads is no port, on either engine', async () => {
  const { graph } = drawing(1);
  graph.input('left_over', [4, 3, 3, 3]);
  graph.output('y', graph.op('Relu', [graph.input('x', [1, 1, 1, 2])]), [1, 1, 1, 2]);
  const { runnable: program } = await readOnnx(modelFiles(graph.finish().bytes), {});
  expect(program.inputs.map(({ name }) => name)).toEqual(['x']);
  const x = { type: 'float32', shape: [1, 1, 1, 2], data: Float32Array.of(-1, 2) };
  for (const engine of [oracle, engineFor(TARGETS.plain)]) expect([...(await run(engine, program, x))]).toEqual([0, 2]);
});

test.for([
  ['of either sign', -1],
  // With inputs near the top of their range, these would overflow x86's sums of two products if any could.
  ['all alike', 0.9],
])('with ranges, weights %s run in integers, and alike with every dot product', async ([, least]) => {
  const { graph, constant } = drawing(2);
  const x = noise(3, [2, 16, 3, 3], 1.5 * least, 1.5);
  const hidden = graph.op('Conv', [graph.input('x', ['n', 16, 3, 3]), constant([16, 16, 2, 2], least)]);
  const flat = graph.op('Flatten', [hidden]);
  graph.output('y', graph.op('Gemm', [flat, constant([9, 64], least)], { transB: 1 }), ['n', 9]);
  const program = graph.finish();
  const expected = await run(oracle, program, x);
  program.ranges = { x: [-1.5, 1.5], [flat]: least < 0 ? [-16, 16] : [0, 90] };
  const [plain, relaxed] = [
    await run(engineFor(TARGETS.plain), program, x),
    await run(engineFor(TARGETS.relaxed), program, x),
  ];
  expect(errorOf(relaxed, plain)).toBeLessThan(1e-6);
  expect(cosine(plain, expected)).toBeGreaterThan(0.999);
  expect(errorOf(plain, expected)).toBeLessThan(0.03);
  expect(errorOf(plain, expected)).toBeGreaterThan(1e-5);
});
