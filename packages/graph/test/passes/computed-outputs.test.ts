import { expect, test } from 'vitest';
import { withComputedOutputs } from '../../src/passes/computed-outputs';
import { build, floats, opsOf, run } from './support';

test('an output that is a view is written by a kernel, with the same numbers', async () => {
  const given = build((graph) => graph.output('y', graph.op('Flatten', [graph.input('x', [1, 1, 2])]), [1, 2]));
  const graph = withComputedOutputs(given);
  expect(opsOf(graph)).toEqual(['Flatten', 'Identity', 'Neg', 'Neg']);
  expect(await run(graph, { x: floats([1, 1, 2], [-0, 2.5]) })).toEqual([-0, 2.5]);
  expect(withComputedOutputs(graph)).toBe(graph);
});
