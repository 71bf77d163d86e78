import { expect, test } from 'vitest';
import { unshareInt8 } from '../../src/passes/unshare-int8';
import { build, floats, opsOf, run } from './support';

test('two readers of one dequantised weight each get a copy', async () => {
  const graph = unshareInt8(
    build((graph) => {
      const operands = [graph.constant(Int8Array.of(3), [1], 'int8'), graph.constant(Float32Array.of(0.5), [])];
      const weight = graph.op('DequantizeLinear', operands);
      graph.output('y', graph.op('Mul', [graph.op('Add', [graph.input('x', [1]), weight]), weight]), [1]);
    }),
  );
  expect(opsOf(graph)).toEqual(['DequantizeLinear', 'Add', 'DequantizeLinear', 'Mul', 'Identity']);
  expect(new Set([...graph.constants.values()].filter(({ type }) => type === 'int8')).size).toBe(2);
  expect(await run(graph, { x: floats([1], [0.5]) })).toEqual([3]);
});
