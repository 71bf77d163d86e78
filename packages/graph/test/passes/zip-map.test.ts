import { expect, test } from 'vitest';
import { replaceZipMaps, zipMapClasses } from '../../src/passes/zip-map';
import { build, floats, run } from './support';

test.for([
  [{ classlabels_strings: { strings: ['cat', 'dog'] } }, ['cat', 'dog']],
  [{ classlabels_int64s: [3, 7] }, ['3', '7']],
  [{ classlabels_int64s: { bigints: [0n, 2n ** 53n + 1n] } }, ['0', '9007199254740993']],
])('ZipMap %# gives way to its tensor, and names the classes', async ([attributes, classes]) => {
  const given = build((graph) => graph.op('ai.onnx.ml.ZipMap', [graph.input('x', ['n', 2])], attributes, 'y'), {
    opset: 0,
    domains: { 'ai.onnx.ml': 1 },
    outputs: [{ name: 'y' }],
  });
  expect([...zipMapClasses(given)]).toEqual([['y', classes]]);
  const graph = replaceZipMaps(given);
  expect(graph.outputs).toEqual([{ name: 'y', type: 'float32', shape: ['n', 2] }]);
  expect(await run(graph, { x: floats([1, 2], [0.25, 0.75]) })).toEqual([0.25, 0.75]);
});
