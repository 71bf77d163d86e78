import { expect, test } from 'vitest';
import { GraphBuilder } from '../../../../test/support/graph-builder';
import { mixesItems } from './mixes-items';

test.for([
  [true, 'softmax over the batch', (graph, x) => graph.op('Softmax', [x], { axis: 0 })],
  [true, 'a mean of everything', (graph, x) => graph.op('ReduceMean', [graph.op('Relu', [x])])],
  [true, 'a sum over the batch', (graph, x) => graph.op('ReduceSum', [x, graph.integers([0])])],
  [true, 'dynamic quantising', (graph, x) => graph.opWithOutputs('DynamicQuantizeLinear', [x], {}, 3)[0]],
  [false, 'softmax over a row', (graph, x) => graph.op('Softmax', [x])],
  [false, 'a sum over a row', (graph, x) => graph.op('ReduceSum', [x, graph.integers([1])])],
  [false, 'a product of the shape', (graph, x) => graph.op('ReduceProd', [graph.op('Shape', [x])])],
])('%s for %s', ([mixes, , build]) => {
  const graph = new GraphBuilder();
  graph.output('y', build(graph, graph.input('x', ['batch', 3])), ['batch', 3]);
  expect(mixesItems(graph.toGraph())).toBe(mixes);
});
