import { expect, test } from 'vitest';
import { GraphBuilder } from '../../src/builder';
import { sortNodes } from '../../src/passes/sort-nodes';

test('a node that stands after its readers moves before them, and a sorted graph stays as it is', () => {
  const builder = new GraphBuilder();
  const first = builder.op('Relu', [builder.input('x', [1])]);
  builder.output('y', builder.op('Add', [builder.op('Neg', [first]), first]), [1]);
  const graph = builder.toGraph();
  expect(sortNodes(graph)).toBe(graph);
  expect(sortNodes({ ...graph, nodes: graph.nodes.toReversed() }).nodes).toEqual(graph.nodes);
});

test("a subgraph may give its result the name of its node's output", () => {
  const builder = new GraphBuilder();
  const x = builder.input('x', [1]);
  const graph = builder.subgraph((branch) => branch.output('y', x, [1]));
  builder.op('If', [builder.input('flag', [], 'bool')], { then_branch: { graph }, else_branch: { graph } }, 'y');
  expect(sortNodes(builder.toGraph()).nodes).toHaveLength(1);
});
