import { expect, test } from 'vitest';
import { cosine } from '../../../../test/oracles/vision/tools';
import { GraphBuilder } from '../../../../test/support/graph-builder';
import { seeded, uniform } from '../../../../test/support/random';
import { onnxEngine } from '../../../engines/src/onnx/engine';
import { withNotes } from '../../../formats/src/metadata/notes';
import { toOnnxFile, writeOnnx } from '../../../formats/src/onnx/write';
import { readModel } from '../../../formats/src/read-model';
import { graphModel } from '../../src/model';
import { Observed } from '../../src/quantise/calibrate';
import { quantise } from '../../src/quantise/quantise';

const engine = onnxEngine(await import('onnxruntime-node'), { executionProviders: ['cpu'], intraOpNumThreads: 1 });

const SHAPE = [1, 4, 9, 9];
const sampleOf = (random) => ({ x: { type: 'float32', shape: SHAPE, data: uniform(random, 324, -1, 3) } });
const samplesOf = (random) => ({
  calibration: Array.from({ length: 12 }, () => sampleOf(random)),
  heldOut: Array.from({ length: 4 }, () => sampleOf(random)),
});
const read = (bytes, beside) => readModel({ address: 'net.onnx', bytes, beside }, {});
const opsOf = ({ nodes }) => nodes.map(({ op }) => op);
/** As it is once it has been written and read again. */
const reread = async (graph) => (await read(writeOnnx(graph))).runnable;

/** Every kind of layer and of folding, with filters whose sizes differ a hundredfold. */
function network(random, finish = (_, x) => x) {
  const graph = new GraphBuilder();
  const values = (shape, least = -1, most = 1) =>
    uniform(
      random,
      shape.reduce((a, b) => a * b),
      least,
      most,
    );
  const constant = (shape, ...range) => graph.constant(values(shape, ...range), shape);
  const conv = (x, shape, group = 1) =>
    graph.conv(x, { shape, data: values(shape) }, undefined, { pad: shape[2] >> 1, group });
  const norm = [constant([8], 0.02, 2), constant([8]), constant([8]), constant([8], 0.5, 2)];
  const stem = graph.op('Relu', [
    graph.op('BatchNormalization', [conv(graph.input('x', SHAPE), [8, 4, 3, 3]), ...norm]),
  ]);
  const deep = graph.op('PRelu', [conv(stem, [8, 1, 3, 3], 8), constant([8, 1, 1], 0, 0.5)]);
  const scaled = graph.op('Mul', [constant([1, 8, 1, 1], 0.1, 1), conv(deep, [8, 4, 1, 1], 2)]);
  const flat = graph.op('Flatten', [graph.op('Add', [graph.op('Sub', [scaled, constant([8, 1, 1])]), stem])]);
  const dense = graph.op('Gemm', [flat, constant([20, 648]), constant([20])], { transB: 1 });
  const wide = graph.op('Gemm', [dense, constant([20, 30])]);
  graph.output('y', finish(graph, graph.op('MatMul', [wide, constant([30, 16])])), [1, 16]);
  return graph.finish();
}

async function cosineOf(original, copy, sample) {
  const outputs = [];
  for (const model of [original, copy]) {
    const session = await engine.open(model);
    outputs.push((await session.run(sample, ['y'])).y.data);
    await session.dispose();
  }
  return cosine(...outputs);
}

test.for([
  ['compiled', 5],
  ['onnxruntime', 6],
])('laid out for %s, copies of seeded networks follow the originals on ONNX Runtime', async ([layout, count]) => {
  for (let seed = 1; seed <= 8; seed++) {
    const random = seeded(seed);
    const [original, samples] = [network(random), samplesOf(random)];
    const before = Buffer.from(original.bytes);
    const source = await read(original.bytes);
    const { graph, layers, agreement } = await quantise(source.runnable, samples, engine, layout);
    const copy = await reread(graph);
    expect(layers).toBe(count);
    expect(opsOf(copy.graph).filter((op) => ['BatchNormalization', 'Mul', 'Sub'].includes(op))).toEqual([]);
    expect(copy.source.bytes.length).toBeLessThan(0.4 * before.length);
    expect(before.equals(source.runnable.source.bytes)).toBe(true);
    const cosines = [];
    for (const sample of samples.heldOut) cosines.push(await cosineOf(original, copy, sample));
    expect(Math.min(...cosines), `seed ${seed}`).toBeGreaterThan(0.99);
    expect(agreement).toMatchObject([{ output: 'y', items: 4, leastCosine: expect.closeTo(Math.min(...cosines), 5) }]);
  }
});

test('an old opset is raised, and weights in a file of their own come inside', async () => {
  const random = seeded(9);
  const withOldForms = (graph, x) =>
    graph.op('Squeeze', [graph.op('Unsqueeze', [graph.op('Clip', [x], { max: { float: 50 } })], { axes: [0] })], {
      axes: [0],
    });
  const { graph } = network(random, withOldForms);
  const nodes = graph.nodes.map((node) =>
    node.op === 'Gemm' && node.inputs.length === 2 ? { ...node, op: 'MatMul' } : node,
  );
  const weight = [...graph.constants.values()].find(({ shape }) => shape[1] === 648);
  const data = Buffer.concat([Buffer.alloc(8), weight.bytes]);
  Object.assign(weight, { file: { path: 'w.bin', data }, bytes: data.subarray(8) });
  const { bytes } = toOnnxFile(graphModel({ ...graph, nodes, opset: 10 }));
  expect(bytes.length).toBeLessThan(data.length);
  const source = await read(bytes, async () => data);

  const copy = await quantise(source.runnable, samplesOf(random), engine);
  expect(await cosineOf(source.runnable, await reread(copy.graph), sampleOf(random))).toBeGreaterThan(0.99);
});

test('the copy keeps the labels and the preprocessing', async () => {
  const preprocessing = { size: [9, 9], resize: 'cover', cropFraction: 0.9, filter: 'bicubic', mean: [1], scale: [2] };
  const notes = { labels: ['naïve', '"b"'], preprocessing };
  const { graph } = await quantise(network(seeded(1)), samplesOf(seeded(2)), engine);
  expect(await read(writeOnnx(withNotes(graph, notes)))).toMatchObject(notes);
});

test('a model that is quantised already, or has no layer, is refused', async () => {
  const samples = samplesOf(seeded(2));
  const copy = await quantise(network(seeded(1)), samples, engine);
  await expect(quantise(await reread(copy.graph), samples, engine)).rejects.toThrow('quantised already');
  const graph = new GraphBuilder();
  graph.output('y', graph.input('x', SHAPE), SHAPE);
  await expect(quantise(graph.finish(), samples, engine)).rejects.toThrow('no dense convolution');
});

test('a range covers even values, and gives up a rare far one for finer steps', () => {
  const gridOf = (data) => {
    const seen = new Observed();
    seen.add({ shape: [1, 1, data.length], data });
    return seen.bestGrid(255);
  };
  const even = gridOf(uniform(seeded(1), 100_000, -1, 3));
  expect([even.scale * 255, even.zero / 255]).toEqual([expect.closeTo(4, 1), expect.closeTo(0.25, 1)]);
  const withOutlier = gridOf(uniform(seeded(1), 4_000_000, 0, 1).fill(20, 0, 1).fill(Number.POSITIVE_INFINITY, 1, 2));
  expect(withOutlier.zero).toBe(0);
  expect(withOutlier.scale * 255).toBeLessThan(5);
  expect(gridOf(new Float32Array(4))).toEqual({ scale: 1, zero: 0 });
});
