import { expect, test } from 'vitest';
import { splitLargeMeans } from '../../src/passes/split-means';
import { build, floats, opsOf, run } from './support';

const pooling = (shape, opset) =>
  build((graph) => graph.output('y', graph.op('GlobalAveragePool', [graph.input('x', shape)]), [1, 1, 1, 1]), {
    opset,
  });

test.for([17, 18])('at opset %i, the mean of a map of any size is taken an axis at a time', async (opset) => {
  const graph = splitLargeMeans(pooling([1, 1, 'height', 'width'], opset));
  expect(opsOf(graph)).toEqual(['ReduceMean', 'GlobalAveragePool', 'Identity']);
  expect(await run(graph, { x: floats([1, 1, 2, 2], [1, 2, 3, 6]) })).toEqual([3]);
});

test('that of a small map is left alone', () => {
  const graph = pooling([1, 1, 224, 224], 17);
  expect(splitLargeMeans(graph)).toBe(graph);
});
