import { expect, test } from 'vitest';
import { constantOf, elementsOf } from '../../src/constants';
import { hoistConstants } from '../../src/passes/constant-nodes';
import { build, floats, opsOf, run } from './support';

test.for([
  [{ value: { tensor: constantOf('int8', [2], Int8Array.of(-1, 2)) } }, [2], Int8Array.of(-1, 2)],
  [{ value_float: { float: 1.5 } }, [], Float32Array.of(1.5)],
  [{ value_floats: { floats: [1, 2] } }, [2], Float32Array.of(1, 2)],
  [{ value_int: 7 }, [], BigInt64Array.of(7n)],
  [{ value_ints: { bigints: [2n ** 63n - 1n] } }, [1], BigInt64Array.of(2n ** 63n - 1n)],
])('Constant %# becomes a constant', ([attributes, shape, elements]) => {
  const { nodes, constants } = hoistConstants(build((graph) => graph.op('Constant', [], attributes, 'c')));
  expect([nodes, constants.get('c').shape, elementsOf(constants.get('c'))]).toEqual([[], shape, elements]);
});

test('a repeated weight is one constant with two names, and is written once', async () => {
  const graph = hoistConstants(
    build((graph) => {
      const weight = graph.constant(Float32Array.of(3));
      const sum = graph.op('Add', [graph.input('x', [1]), weight]);
      graph.op('Mul', [sum, graph.op('Identity', [weight])], {}, 'y');
      graph.output('y', 'y', [1]);
    }),
  );
  expect([opsOf(graph), graph.constants.size, new Set(graph.constants.values()).size]).toEqual([['Add', 'Mul'], 2, 1]);
  expect(await run(graph, { x: floats([1], [2]) })).toEqual([15]);
});

test('a graph with only other Constants is the same graph', () => {
  const graph = build((graph) => graph.op('Constant', [], { value_string: 'a' }));
  expect(hoistConstants(graph)).toBe(graph);
});
