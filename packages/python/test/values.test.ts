import { createPipeline } from 'inferloom';
import { afterAll, expect, test } from 'vitest';
import { picture } from '../../../test/oracles/vision/tools';
import { configOf, create } from './support';

const TYPES = {
  tensor: 'tensor',
  image: 'image',
  vector: 'vector',
  number: 'number',
  integer: 'integer',
  string: 'string',
  boolean: 'boolean',
  bytes: 'bytes',
  json: 'json',
  tensors: 'tensor[]',
  integers: 'integer[]',
};
const optional = Object.fromEntries(Object.entries(TYPES).map(([name, type]) => [`${name}?`, type]));

// One process serves every case, so each brings its own code.
let shared: Promise<Awaited<ReturnType<typeof createPipeline>>>;
afterAll(async () => (await shared)?.dispose());

async function run(code, inputs = {}) {
  const types = { inputs: { ...optional, code: 'string' }, outputs: optional };
  shared ??= createPipeline(configOf({ setup: 'import numpy as np', code: 'exec(code)', ...types }));
  return (await shared).run({ ...inputs, code });
}

test.for([
  ['float32', [2, 2], Float32Array.of(1.5, -0, Number.NaN, -Infinity), '[[1.5, -0.0], [nan, -inf]]'],
  ['float64', [1], Float64Array.of(0.1), '[0.1]'],
  ['float16', [2], Float32Array.of(0.5, 65504), '[0.5, 65504.0]'],
  ['int32', [], Int32Array.of(33), '33'],
  ['int8', [3], Int8Array.of(-128, 0, 127), '[-128, 0, 127]'],
  ['uint8', [1, 3], Uint8Array.of(0, 1, 255), '[[0, 1, 255]]'],
  ['uint16', [0, 3], new Uint16Array(), '[]'],
  ['int64', [1], BigInt64Array.of(2n ** 63n - 1n), '[9223372036854775807]'],
  ['uint64', [], BigUint64Array.of(2n ** 64n - 1n), '18446744073709551615'],
  ['bool', [2], Uint8Array.of(1, 0), '[True, False]'],
  ['string', [2, 1], ['é😀', 'a\0'], "[['é😀'], ['a\\x00']]"],
])('a tensor of %s %j keeps its type and shape both ways', async ([type, shape, data, listed]) => {
  const tensor = { type, shape, data };
  const outputs = await run('json = [tensor.dtype.name, tensor.shape, repr(tensor.tolist())]', { tensor });
  expect(outputs.json).toEqual([type === 'string' ? 'object' : type, shape, listed]);
  expect(outputs.tensor).toEqual(tensor);
});

test.for([
  ['np.int32(33) + np.int32(2)', 'int32', [], [35]],
  ['np.arange(6, dtype=">i2").reshape(2, 3).T', 'int16', [3, 2], [0, 3, 1, 4, 2, 5]],
  ['np.arange(5.0)[::-2]', 'float64', [3], [4, 2, 0]],
  ['[[1, 2]]', 'int64', [1, 2], [1n, 2n]],
  ['np.array(["a", "bc"])', 'string', [2], ['a', 'bc']],
])('%s is a tensor', async ([value, type, shape, data]) => {
  const { tensor } = await run(`tensor = ${value}`);
  expect({ ...tensor, data: [...tensor.data] }).toEqual({ type, shape, data });
});

test('arrays may be changed in place, and two of one tensor are apart', async () => {
  const tensor = { type: 'int32', shape: [], data: Int32Array.of(33) };
  const { tensors } = await run('tensors[0] += 2', { tensors: [tensor, tensor] });
  expect(tensors.map(({ shape, data }) => [shape, ...data])).toEqual([
    [[], 35],
    [[], 33],
  ]);
});

test('a large tensor crosses whole', async () => {
  const data = Float32Array.from({ length: 1_000_003 }, (_, i) => i);
  const { tensor } = await run('tensor = tensor[::-1]', { tensor: data });
  expect(Buffer.from(tensor.data.slice().buffer).equals(Buffer.from(data.toReversed().buffer))).toBe(true);
});

test('a picture is rows of RGB, and may come back grey or from Pillow', async () => {
  const rows = [[[1, 2, 3], 9, [4, 5, 6]]];
  const flipped = await run('json = image.tolist(); image = image[:, ::-1]', { image: picture(rows) });
  expect(flipped.json).toEqual([[rows[0][0], [9, 9, 9], rows[0][2]]]);
  expect(flipped.image).toEqual(picture([rows[0].toReversed()]));
  expect((await run('image = np.uint8([[7], [8]])')).image).toEqual(picture([[7], [8]]));
  const { image } = await run('from PIL import Image; image = Image.new("L", (2, 1), 5)');
  expect(image).toEqual(picture([[5, 5]]));
});

test('a tensor of a picture has the values that other steps see', async () => {
  const config = configOf(
    { code: 'pass', inputs: { x: 'tensor' }, outputs: { x: 'tensor' } },
    { in: { x: 'p.tensor' } },
  );
  const options = { colour: 'bgr', mean: [123.675, 116.28, 103.53], scale: 58.395 };
  const pipeline = await create({
    inputs: { image: 'image' },
    steps: { ...config.steps, p: { use: 'image.toTensor', with: options, in: { image: 'image' } } },
    outputs: { x: 'script.x', direct: 'p.tensor' },
  });
  const { x, direct } = await pipeline.run({ image: picture([[[1, 2, 3], 200, [40, 50, 60]]]) });
  expect(x).toEqual(direct);
});

test('numbers, text, lists and dicts', async () => {
  const json = { $: [1, 0.5, null, true], nested: { big: 2n ** 60n, text: '\ud800 日本\n' }, bytes: Uint8Array.of(1) };
  const inputs = { number: 3, integer: 4, boolean: false, vector: Float32Array.of(1, 2), integers: [1], json };
  const outputs = await run('string = repr([number, integer, boolean, vector.tolist(), integers, image])', inputs);
  expect(outputs).toMatchObject({ ...inputs, string: '[3.0, 4, False, [1.0, 2.0], [1], None]' });
  const code =
    'number = np.float32([[0.5]]); integers = np.arange(2); json = {1: (np.bool_(1), np.int8(2), float("inf"))}';
  expect(await run(code)).toMatchObject({ number: 0.5, integers: [0, 1], json: { 1: [true, 2, Infinity] } });
});

test('bytes', async () => {
  const outputs = await run('string = repr(bytes); bytes += b"c"', { bytes: Uint8Array.of(97, 0) });
  expect(outputs).toMatchObject({ string: "b'a\\x00'", bytes: Uint8Array.of(97, 0, 99) });
});

test.for([
  ['tensor = [[1], [2, 3]]', '"tensor" is a list, not a tensor'],
  ['tensor = np.complex64([1])', 'an array of complex64'],
  ['image = np.zeros((2, 2, 3))', '"image" is an array of float64 [2, 2, 3], not an image'],
  ['number = "3"', `"number" is '3', not a number`],
  ['integer = 1.5', '"integer" is 1.5, not an integer'],
  ['integers = 1', '"integers" is 1, not a list'],
  ['json = {"a": {1}}', 'holds a set'],
  ['json = []; json.append(json)', 'holds itself'],
])('%s is refused', async ([code, words]) => {
  await expect(run(code)).rejects.toMatchObject({ code: 'step-failed', reason: expect.stringContaining(words) });
});

test("a fraction for an integer is the caller's fault", async () => {
  await expect(run('', { integer: 0.5 })).rejects.toMatchObject({ code: 'invalid-input' });
});
