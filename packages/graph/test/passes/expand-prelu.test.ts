import ort from 'onnxruntime-node';
import { expect, test } from 'vitest';
import { GraphBuilder } from '../../../../test/support/graph-builder';
import { seeded, uniform } from '../../../../test/support/random';
import { writeOnnx } from '../../../formats/src/onnx/write';
import { expandPrelu } from '../../src/passes/expand-prelu';

async function run(graph, pixels) {
  const session = await ort.InferenceSession.create(writeOnnx(graph), { intraOpNumThreads: 1 });
  const { y } = await session.run({ x: new ort.Tensor('float32', pixels, [2, 3, 9, 16]) });
  await session.release();
  return y.data;
}

test.each([
  ['a slope a channel', 16, [16, 1, 1], true],
  ['with a batch axis', 20, [1, 20, 1, 1], true],
  ['one slope', 16, [1], false],
  ['a slope a column', 16, [16], false],
  ['channels that are not blocked', 6, [6, 1, 1], false],
])("PRelu, %s, gives what ONNX Runtime's own does", async (_, channels, shape, isRewritten) => {
  const random = seeded(channels);
  const graph = new GraphBuilder();
  const filters = { shape: [channels, 3, 3, 3], data: uniform(random, channels * 27, -1, 1) };
  const map = graph.conv(graph.input('x', ['n', 3, 9, 16]), filters, undefined, { pad: 1 });
  const slopes = graph.constant(uniform(random, Math.max(...shape), -1, 2), shape);
  graph.output('y', graph.op('PRelu', [map, slopes]), ['n', channels, 9, 16]);
  const original = graph.toGraph();
  const rewritten = expandPrelu(original);
  expect(rewritten.nodes.some(({ op }) => op === 'PRelu')).toBe(!isRewritten);

  const pixels = uniform(random, 2 * 3 * 9 * 16, -1, 1);
  const [expected, found] = [await run(original, pixels), await run(rewritten, pixels)];
  expect(Math.max(...expected.map((value, i) => Math.abs(value - found[i])))).toBeLessThan(1e-5);
});
