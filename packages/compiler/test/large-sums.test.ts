import { expect, test } from 'vitest';
import { GraphBuilder } from '../../../test/support/graph-builder';
import { onnxEngine } from '../../engines/src/onnx/engine';

const engine = onnxEngine(await import('onnxruntime-node'), { executionProviders: ['cpu'], intraOpNumThreads: 1 });
const data = new Float32Array(12e6).fill(100);
const ALL = { keepdims: 0 };

test.for([
  ['a mean of [1,H,W]', [1, 3000, 4000], 100, (g, x) => g.op('ReduceMean', [x], { axes: [1, 2], ...ALL })],
  ['a sum of [1,H,W]', [1, 3000, 4000], 12e8, (g, x) => g.op('ReduceSum', [x, g.integers([1, 2])], ALL)],
  ['a sum of [1,1,H,W]', [1, 1, 3000, 4000], 12e8, (g, x) => g.op('ReduceSum', [x, g.integers([2, 3])], ALL)],
  ['a sum of a whole sum', [1, 3000, 4000], 12e8, (g, x) => g.op('ReduceSum', [g.op('ReduceSum', [x], ALL)], ALL)],
])('M5: %s is right on 12 megapixels', async ([, shape, expected, build]) => {
  const graph = new GraphBuilder();
  graph.output('y', graph.op('Reshape', [build(graph, graph.input('x', shape)), graph.integers([1])]), [1]);
  const session = await engine.open(graph.finish());
  const { y } = await session.run({ x: { type: 'float32', shape, data } }, ['y']);
  await session.dispose();
  expect(y.data[0] / expected).toBeCloseTo(1, 3);
});
