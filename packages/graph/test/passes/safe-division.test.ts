import { Tensor } from 'onnxruntime-node';
import { expect, test } from 'vitest';
import { withSafeDivision } from '../../src/passes/safe-division';
import { build, run } from './support';

const dividing = (divisorOf, type = 'int32') =>
  build((graph) => graph.output('y', graph.op('Div', [graph.input('x', [2], type), divisorOf(graph)]), [2], type));
const by = (number) => (graph) => graph.constant(Int32Array.of(number), [], 'int32');

test('the least integer over −1 wraps round, and other quotients stay', async () => {
  const given = dividing(by(-1));
  const graph = withSafeDivision(given);
  expect(graph).not.toBe(given);
  expect(await run(graph, { x: new Tensor(Int32Array.of(-(2 ** 31), 6), [2]) })).toEqual([-(2 ** 31), -6]);
});

test('a division that cannot overflow is left alone', () => {
  for (const graph of [dividing(by(2)), dividing(() => 'x', 'float32')]) expect(withSafeDivision(graph)).toBe(graph);
});
