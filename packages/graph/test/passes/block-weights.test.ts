import { expect, test } from 'vitest';
import { floatReader, floatsOf } from '../../src/constants';
import { foldBlockWeights } from '../../src/passes/block-weights';
import { unpackWeights } from '../../src/passes/unpack-weights';
import { build, floats, opsOf, run } from './support';

const CODES = Int8Array.of(1, 2, 3, -4, 5, 6);
/** Each row is a block of two and a block of one. */
const WEIGHTS = [0, 1, 30, -500, 400, 6000];

const productBy = (op, scales = [1, 10, 100, 1000]) =>
  build(
    (graph) => {
      const operands = [
        graph.constant(CODES, [2, 3], 'int8'),
        graph.constant(Float32Array.from(scales), [2, scales.length / 2]),
        graph.constant(Int8Array.of(1, 0, 1, 0), [2, 2], 'int8'),
      ];
      const weights = graph.op('DequantizeLinear', operands, { axis: -1, block_size: 2 }, 'w');
      graph.output('y', graph.op(op, [graph.input('x', [2, 2]), weights]), [2, 3]);
    },
    { opset: 21, fileVersion: 10 },
  );

test('folded blocks stay views of their codes, and can be read in parts', () => {
  const weights = foldBlockWeights(productBy('Gemm')).constants.get('w');
  expect(weights.blocks.codes.bytes.buffer).toBe(CODES.buffer);
  expect([...floatsOf(weights)]).toEqual(WEIGHTS);
  expect([...floatReader(weights)(1, new Float32Array(4))]).toEqual(WEIGHTS.slice(1, 5));
});

test('scales that do not fit the blocks are left for the engine to refuse', () => {
  const graph = productBy('Gemm', [1, 10]);
  expect(foldBlockWeights(graph)).toBe(graph);
});

test("a Gemm's weights are unpacked, and a MatMul's are not", async () => {
  const [gemm, matMul] = [productBy('Gemm'), productBy('MatMul')];
  expect(opsOf(unpackWeights(gemm))).toEqual(['Gemm', 'Identity']);
  for (const graph of [gemm, unpackWeights(gemm)])
    expect(await run(graph, { x: floats([2, 2], [1, 0, 0, 1]) })).toEqual(WEIGHTS);
  expect(unpackWeights(matMul)).toBe(matMul);
});
