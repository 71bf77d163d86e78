import { expect, test } from 'vitest';
import { removeDeadCode } from '../../src/passes/dead-code';
import { build, opsOf } from './support';

test('what no output needs goes, and what only a subgraph reads stays, in any order of nodes', () => {
  const given = build((graph) => {
    const x = graph.input('x', [], 'bool');
    graph.op('Add', [graph.integers([1]), graph.op('Neg', [x])]);
    const captured = graph.op('Abs', [graph.integers([2])]);
    const branch = { graph: graph.subgraph((body) => body.output('inner', captured, [1], 'int64')) };
    graph.output('y', graph.op('If', [x], { then_branch: branch, else_branch: branch }), [1], 'int64');
  });
  const graph = removeDeadCode(given);
  expect([opsOf(graph), graph.constants.size]).toEqual([['Abs', 'If', 'Identity'], 1]);
  expect(removeDeadCode({ ...given, nodes: given.nodes.toReversed() }).nodes).toEqual(graph.nodes.toReversed());
  expect(removeDeadCode(graph)).toBe(graph);
});
