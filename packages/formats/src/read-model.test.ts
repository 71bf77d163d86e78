import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { checkpointOf, configsOf, shapesOf, variants } from '../../../test/oracles/vision/tiny-resnet';
import { modelFiles } from '../../../test/oracles/vision/tools';
import { GraphBuilder } from '../../../test/support/graph-builder';
import { readModel } from './read-model';

const read = (main, others?) => readModel(modelFiles(main, others), { anySize: true });

const graph = new GraphBuilder();
const filters = { shape: [1, 3, 1, 1], data: Float32Array.of(1, 2, 3) };
graph.output('y', graph.conv(graph.input('x', [1, 3, 8, 8]), filters, undefined), [1, 1, 8, 8]);
const ONNX = graph.finish().bytes;

const [RESNET, CONFIGS] = [checkpointOf(shapesOf(variants[0])), configsOf(variants[0])];
const SPEC = { name: 'w', shape: [2], dtype: 'float32', quantization: { dtype: 'uint16', scale: 1, min: 0 } };
const TFJS = { modelTopology: { node: [] }, weightsManifest: [{ paths: ['a', 'b'], weights: [SPEC] }] };
const SHARDS = { a: 'abc', b: 'd' };

test('TensorFlow.js models are told apart, and their shards checked', async () => {
  expect((await read(TFJS, SHARDS)).runnable).toMatchObject({ kind: 'graph', weightSpecs: [SPEC] });
  expect((await read({ modelTopology: { model_config: {} } })).runnable.kind).toBe('layers');
  await expect(read(TFJS, { a: 'abc', b: '' })).rejects.toThrow('should hold 4 bytes, but there are 3');
});

test.for([
  ['\x1c\0\0\0TFL3', 'not a whole TFLite model'],
  ['PK\x03\x04', 'the zip cannot be unpacked'],
  [Buffer.from(zipSync({ 'archive/data.pkl': new Uint8Array(1) })).toString('latin1'), 'PyTorch'],
  ['GGUF\x03', 'GGUF'],
  ['{"a": 1}', 'neither a TensorFlow.js model.json'],
  [JSON.stringify(TFJS.weightsManifest), "not those of face-api.js's recogniser"],
  ['', 'not a whole ONNX model'],
])('%j is refused as what it is', async ([start, name]) => {
  await expect(read(Buffer.from(start, 'latin1'))).rejects.toThrow(name);
});

test('a setting that the format has no use for gets a notice', async () => {
  const noticesOf = async (main, needs) => (await readModel(modelFiles(main, SHARDS), needs)).notices;
  expect(await noticesOf(ONNX, { graph: { fetches: ['y'] }, normaliser: 'skip', shapes: { x: [2] } })).toEqual([
    'the-model: "graph" has no effect on ONNX. It is for TFLite, TensorFlow, SameDiff.',
    'the-model: "normaliser" has no effect on ONNX. It is for DL4J.',
  ]);
  expect(await noticesOf(TFJS, { shapes: { x: [2] } })).toEqual([expect.stringContaining('"shapes" has no effect')]);
  expect(await noticesOf(ONNX, { normaliser: 'notice' })).toEqual([]);
});

test('every cut of a file is refused', async () => {
  const json = Buffer.from(JSON.stringify(TFJS));
  for (const [bytes, step] of [
    [ONNX, 1],
    [json, 1],
    [RESNET, 211],
  ]) {
    for (let length = bytes.length - 1; length >= 0; length -= step) {
      const error = await read(bytes.subarray(0, length), { ...CONFIGS, ...SHARDS }).catch((thrown) => thrown);
      expect(error.code, `${length} of ${bytes.length} bytes`).toBe('invalid-model');
    }
  }
});
