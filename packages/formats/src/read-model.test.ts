import { readFileSync } from 'node:fs';
import { InferloomError } from '@inferloom/core';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { checkpointOf, configsOf, safetensors, shapesOf, variants } from '../../../test/oracles/tiny-resnet';
import { modelFiles } from '../../../test/oracles/tools';
import { DLIB } from '../../../test/support/paths';
import { readLabels } from './labels';
import { GraphBuilder } from './onnx/graph-builder';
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
  expect((await read(TFJS, SHARDS)).program).toMatchObject({ kind: 'graph', weightSpecs: [SPEC] });
  expect((await read({ modelTopology: { model_config: {} } })).program.kind).toBe('layers');
  await expect(read(TFJS, { a: 'abc', b: '' })).rejects.toThrow('should hold 4 bytes, but there are 3');
});

test.for([
  ['\x1c\0\0\0TFL3', 'TensorFlow Lite'],
  ['PK\x03\x04', 'the zip cannot be unpacked'],
  [Buffer.from(zipSync({ 'archive/data.pkl': new Uint8Array(1) })).toString('latin1'), 'PyTorch'],
  ['GGUF\x03', 'GGUF'],
  ['{"a": 1}', 'neither a TensorFlow.js model.json'],
  [JSON.stringify(TFJS.weightsManifest), "not those of face-api.js's recogniser"],
  ['', 'not a whole ONNX model'],
])('%j is refused as what it is', async ([start, name]) => {
  await expect(read(Buffer.from(start, 'latin1'))).rejects.toThrow(name);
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

describe('a damaged file is read, or gives an InferloomError', () => {
  const check = (arbitrary, attempt, numRuns = 200) =>
    fc.assert(
      fc.asyncProperty(arbitrary, async (value) => {
        try {
          await attempt(value);
        } catch (thrown) {
          expect(thrown, thrown.stack).toBeInstanceOf(InferloomError);
        }
      }),
      { seed: 3, numRuns },
    );
  const withBytesChanged = (bytes) =>
    fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 }).map((changes) => {
      const copy = Uint8Array.from(bytes);
      for (const [at, byte] of changes) copy[at] = byte;
      return copy;
    });
  const pathsOf = (json) =>
    json && typeof json === 'object'
      ? [[], ...Object.keys(json).flatMap((key) => pathsOf(json[key]).map((path) => [key, ...path]))]
      : [[]];
  const odd = fc.constantFrom(
    null,
    0,
    -1,
    0.5,
    2 ** 40,
    '',
    'string',
    'constructor',
    true,
    [],
    [null],
    [2 ** 30, 2 ** 30],
    {},
  );
  const withValueChanged = (json) =>
    fc.tuple(fc.constantFrom(...pathsOf({ json }).slice(1)), odd).map(([path, value]) => {
      const copy = structuredClone({ json });
      path.slice(0, -1).reduce((part, key) => part[key], copy)[path.at(-1)] = value;
      return JSON.stringify(copy.json);
    });

  test('random bytes', () => check(fc.uint8Array({ maxLength: 40 }), read));
  test('ONNX', () => check(withBytesChanged(ONNX), read, 600));
  test('TensorFlow.js', () => check(withValueChanged(TFJS), (json) => read(json, SHARDS)));
  test('labels', () =>
    check(withValueChanged({ id2label: { 0: ['n01', 'cat'] } }), (json) => readLabels(Buffer.from(json), 'labels')));

  test('a safetensors header', () => {
    const end = 8 + Buffer.from(RESNET).readUInt32LE(0);
    const header = JSON.parse(Buffer.from(RESNET.subarray(8, end)).toString());
    return check(withValueChanged(header), (json) =>
      read(safetensors(JSON.parse(json), RESNET.subarray(end)), CONFIGS),
    );
  });

  test("a checkpoint's configs", async () => {
    const processor = { size: { shortest_edge: 8 }, resample: 2, image_mean: [0], image_std: [1] };
    await check(
      withValueChanged(processor),
      (json) => read(RESNET, { ...CONFIGS, 'preprocessor_config.json': json }),
      100,
    );
    const config = { ...configsOf(variants.at(-1))['config.json'], label_names: ['a'] };
    await check(withValueChanged(config), (json) => read(RESNET, { 'config.json': json }));
  });

  test("face-api.js's manifest", () => {
    const [{ weights }] = JSON.parse(readFileSync(DLIB, 'utf8'));
    // The first layer is enough to reach every part of the reader.
    const manifest = [{ paths: ['shard'], weights: weights.filter(({ name }) => name.startsWith('conv32_down')) }];
    const size = manifest[0].weights.reduce(
      (sum, { shape, quantization }) => sum + shape.reduce((a, b) => a * b) * (quantization ? 1 : 4),
      0,
    );
    return check(withValueChanged(manifest), (json) => read(json, { shard: new Uint8Array(size) }));
  });
});
