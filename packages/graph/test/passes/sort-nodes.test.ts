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
