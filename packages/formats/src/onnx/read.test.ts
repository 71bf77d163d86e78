import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { expect, test } from 'vitest';
import { modelFiles } from '../../../../test/oracles/vision/tools';
import { elementsOf } from '../../../graph/src/constants';
import { readModel } from '../read-model';
import { decodeOnnx } from './decode';
import { readOnnx } from './read';
import { toOnnxFile, writeOnnx } from './write';

/** A message from pairs of ONNX's field number and value, written without our schema. */
function message(...fields) {
  const writer = new BinaryWriter();
  for (const [number, value] of fields) {
    if (typeof value === 'number' || typeof value === 'bigint') writer.tag(number, WireType.Varint).int64(value);
    else writer.tag(number, WireType.LengthDelimited).bytes(Buffer.from(value));
  }
  return writer.finish();
}

function value(name, shape, type = 1) {
  const dimensions = shape.map((length) => [1, message([typeof length === 'string' ? 2 : 1, length])]);
  return message([1, name], [2, message([1, message([1, type], [2, message(...dimensions)])])]);
}
const [input, output] = [11, 12].map((field) => (...described) => [field, value(...described)]);
const external = (path) => message([8, path], [13, message([1, 'location'], [2, path])], [14, 1]);
const model = (graph, { version = 8, more = [] } = {}) =>
  message([1, version], [7, message(...graph)], [8, message([1, ''], [2, 17])], ...more);
const read = (bytes, needs = {}, others = {}) => readOnnx(modelFiles(bytes, others), needs);
const PLAIN = [input('x', [1, 3, 64, 32]), output('y', [1, 10])];

test('ports have types and shapes, and a sound file is passed on as it is', async () => {
  const bytes = model([
    input('ids', ['n', -1, 7], 7),
    output('y', ['n'], 10),
    [12, message([1, 'map'], [2, message([5, ''])])],
  ]);
  const { runnable } = await read(bytes);
  expect(toOnnxFile(runnable).bytes).toBe(bytes);
  expect(runnable.inputs).toEqual([{ name: 'ids', type: 'int64', shape: [null, null, 7] }]);
  expect(runnable.outputs).toEqual([{ name: 'y', type: 'float16', shape: [null] }]);
});

test.for([
  ['n', 'n', true],
  ['n', 'boxes', false],
  [1, 1, false],
])('first dimensions of %s and %s are a batch: %s', async ([first, second, batched]) => {
  expect((await read(model([input('x', [first, 3]), output('y', [second, 4])]))).runnable.batched).toBe(batched);
});

test.for([
  [3, 1],
  [4, 0],
])('weights listed as inputs are not ports, and IR %i keeps %i in the file', async ([version, listed]) => {
  const twin = input('w', [2]);
  const { runnable } = await read(model([[5, message([8, 'w'])], twin, ...PLAIN], { version }));
  expect(runnable.inputs.map(({ name }) => name)).toEqual(['x']);
  expect(Number(Buffer.from(toOnnxFile(runnable).bytes).includes(twin[1]))).toBe(listed);
});

test('anySize frees height and width, and every field outside our schema survives', async () => {
  const attribute = message([1, 'mode'], [13, 'a note'], [20, 3]);
  const node = [
    1,
    message([1, 'x'], [1, 'w'], [2, 'y'], [4, 'Resize'], [5, attribute], [7, 'com.example'], [3, 'a name']),
  ];
  const weightIn = (field) => [
    5,
    message([1, 1], [2, 1], [8, 'w'], [field, new Uint8Array(Float32Array.of(1.5).buffer)]),
  ];
  const [notes, more] = [[10, 'a doc string'], [[25, message([1, 'a function'])]]];
  const sparse = [15, message([1, message([8, 'sparse'])])];
  const map = [12, message([1, 'map'], [2, message([5, message([1, 7])])])];
  const given = model([node, weightIn(4), ...PLAIN, map, [13, value('inner', [1, 8])], notes, sparse], { more });
  const { runnable } = await read(given, { anySize: true });

  expect(runnable.inputs[0].shape).toEqual([1, 3, null, null]);
  const shapeless = [12, message([1, 'y'], [2, message([1, message([1, 1])])])];
  expect(toOnnxFile(runnable).bytes).toEqual(
    model([node, weightIn(9), input('x', [1, 3, 'height', 'width']), shapeless, map, notes, sparse], { more }),
  );
});

test('external data is fetched once a file, for constants and subgraphs too', async () => {
  const nodeWith = (field, content) => [1, message([5, message([field, content])])];
  const graph = [
    [5, external('a')],
    [5, external('a')],
    nodeWith(5, external('b')),
    nodeWith(6, message([5, external('c')])),
    ...PLAIN,
  ];
  const { runnable } = await read(model(graph), {}, { a: 'A', b: 'B', c: 'C' });
  expect(toOnnxFile(runnable).externalData).toEqual(
    [...'abc'].map((path, i) => ({ path, data: Uint8Array.of(65 + i) })),
  );
  await expect(read(model(graph), {}, { a: 'A' })).rejects.toThrow('b does not exist');
});

test.for([
  [`{0: 'person', 1: "men's room", 2: 'a, 3: b', 3: '猫'}`, ['person', "men's room", 'a, 3: b', '猫']],
  [String.raw`{0: '5\' 2", tall', 1: 'a\\b'}`, [`5' 2", tall`, 'a\\b']],
  [`['cat', 'dog']`, ['cat', 'dog']],
  [`{0: 'cat', 2: 'dog'}`, undefined],
  [`{0: 'cat', 1: 7}`, undefined],
  ['anything else', undefined],
])('Ultralytics names of %s', async ([names, labels]) => {
  const bytes = model(PLAIN, { more: [[14, message([1, 'names'], [2, names])]] });
  expect((await readModel(modelFiles(bytes), {})).labels).toEqual(labels);
});

test('a port of an unknown type is refused by name', async () => {
  await expect(read(model([input('x', [1], 16)]))).rejects.toThrow('"x" is of ONNX element type 16');
});

test('attributes of every kind are written back as they were', () => {
  const body = message([1, message([1, 'x'], [2, 'z'], [4, 'Abs'])], output('z', [1]), [2, 'body']);
  const attributes = [
    [
      [3, -5],
      [20, 2],
    ],
    [
      [3, 2n ** 53n + 1n],
      [20, 2],
    ],
    [
      [8, 1],
      [8, -(2n ** 63n)],
      [20, 7],
    ],
    [
      [4, '\ufeff猫'],
      [20, 3],
    ],
    [
      [4, [0xff, 0]],
      [20, 3],
    ],
    [
      [9, 'a'],
      [9, [0xc3]],
      [20, 8],
    ],
    [
      [6, body],
      [20, 5],
    ],
    [
      [22, message([1, message([8, 'sparse'])])],
      [20, 11],
    ],
  ].map((fields, index) => [5, message([1, `a${index}`], ...fields)]);
  const bytes = model([[1, message([1, 'x'], [2, 'y'], [4, 'Op'], ...attributes)], ...PLAIN]);
  expect(writeOnnx(decodeOnnx(bytes))).toEqual(bytes);
});

test.for([
  [3, 5, [-1, 127], Int8Array.of(-1, 127)],
  [6, 5, [-70_000, 3], Int32Array.of(-70_000, 3)],
  [9, 5, [1, 0], Uint8Array.of(1, 0)],
  [7, 7, [-(2n ** 63n), 1], BigInt64Array.of(-(2n ** 63n), 1n)],
  [12, 11, [2 ** 32 - 1, 0], Uint32Array.of(2 ** 32 - 1, 0)],
])('elements of type %i, listed in field %i, are read packed or not', ([type, field, numbers, elements]) => {
  const packed = numbers.reduce((writer, number) => writer.int64(number), new BinaryWriter()).finish();
  for (const listed of [[[field, packed]], numbers.map((number) => [field, number])]) {
    const { constants } = decodeOnnx(model([[5, message([1, 2], [2, type], [8, 'w'], ...listed)]]));
    expect(elementsOf(constants.get('w'))).toEqual(elements);
  }
});

test('strings, and listed elements of other types, pass through', () => {
  const bytes = model([
    [5, message([1, 1], [2, 8], [8, 'words'], [6, 'a'])],
    [5, message([1, 1], [2, 16], [8, 'bfloat16'], [5, 16_256])],
  ]);
  expect(writeOnnx(decodeOnnx(bytes))).toEqual(bytes);
});

test('a rewritten model leaves its weights in their file, which must hold them', async () => {
  const place = Object.entries({ location: 'a', offset: '1', length: '4' });
  const entries = place.map(([key, text]) => [13, message([1, key], [2, text])]);
  const weight = [5, message([1, 4], [2, 2], [8, 'w'], ...entries, [14, 1])];
  const bytes = model([[1, message([1, 'x'], [1, 'w'], [2, 'y'], [4, 'Op'])], weight, ...PLAIN]);
  const { runnable } = await read(bytes, { anySize: true }, { a: 'ABCDEF' });
  const file = toOnnxFile(runnable);
  expect(file.bytes).not.toEqual(bytes);
  expect(Buffer.from(file.bytes).includes(weight[1])).toBe(true);
  expect(file.externalData).toMatchObject([{ path: 'a' }]);
  expect(Buffer.from(writeOnnx(runnable.graph)).includes(message([8, 'w'], [9, 'BCDE']))).toBe(true);
  await expect(read(bytes, {}, { a: 'ABCD' })).rejects.toThrow('a is too short for the weight "w"');
});

test('a graph that cannot be written leaves nothing behind in the next', () => {
  const bytes = model(PLAIN);
  const graph = decodeOnnx(bytes);
  const node = { op: 'Op', inputs: [], outputs: [], attributes: { axes: [1, 2 ** 70] } };
  expect(() => writeOnnx({ ...graph, nodes: [node] })).toThrow('int64');
  expect(writeOnnx(graph)).toEqual(bytes);
});
