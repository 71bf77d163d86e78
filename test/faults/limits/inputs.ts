import sharp from 'sharp';
import { writeNpy } from '../../../packages/formats/src/arrays/npy';
import { GraphBuilder } from '../../support/graph-builder';
import { type Limit, nested, times } from './limit';

/** A pipeline of one step, which reads the input `x` and gives only a shape back. */
const through = (kind, step, shape, models = {}) => ({
  inputs: { x: kind },
  models,
  steps: { step },
  outputs: { shape: `step.${shape}` },
});
const SHAPE_OF_X = { inputs: { x: 'tensor' }, steps: {}, outputs: { shape: 'x.shape' } };
const DOT = { width: 1, height: 1, data: new Uint8ClampedArray(4) };
const zeros = (...shape) => ({ shape, data: new Float32Array(shape.reduce((a, b) => a * b, 1)) });

export const grey = (width, height) =>
  sharp(new Uint8Array(width * height), { raw: { width, height, channels: 1 } })
    .toColourspace('b-w')
    .png({ compressionLevel: 1 })
    .toBuffer();

/** Makes 4,096 channels of each pixel. */
function widening() {
  const graph = new GraphBuilder();
  const filters = { shape: [4096, 1, 1, 1], data: new Float32Array(4096) };
  const wide = graph.conv(graph.input('x', [1, 1, 'h', 'w']), filters, undefined);
  graph.output('y', graph.op('GlobalAveragePool', [wide]), [1, 4096, 1, 1]);
  return graph.finish().bytes;
}

const VALUES: Limit[] = [
  {
    ...{
      what: 'the pictures of a Konduit transform',
      most: 100,
      code: 'over-limit',
      words: '100 megapixels',
      mb: 1200,
    },
    call: (count) => ['enlarge', count],
  },
  {
    ...{ what: "a picture's pixels", most: 10_000, code: 'invalid-image', words: '100 megapixels', mb: 1500 },
    call: async (height) => [
      'run',
      { inputs: { x: 'image' }, steps: {}, outputs: { width: 'x.width' } },
      { x: await grey(10_000, height) },
    ],
  },
  {
    ...{ what: 'a picture that a step makes', past: 10_001, code: 'invalid-image', words: '100 megapixels', mb: 500 },
    call(height) {
      const resize = { use: 'image.resize', with: { size: [10_000, height] }, in: { image: 'x' } };
      return ['run', through('image', resize, 'image.width'), { x: DOT }];
    },
  },
  {
    ...{ what: "a tensor's dimensions", most: 32, code: 'invalid-input', words: 'over 32 dimensions', mb: 500 },
    call: (rank) => ['run', SHAPE_OF_X, { x: zeros(...Array(rank).fill(1)) }],
  },
  {
    ...{ what: 'nested lists', most: 32, code: 'invalid-input', words: 'over 32 dimensions', mb: 500 },
    call: (rank) => ['run', SHAPE_OF_X, { x: nested(rank, (inner) => [inner], 1) }],
  },
  {
    ...{ what: "a .npy file's header", most: 65_536, code: 'invalid-input', words: 'over 65536' },
    call(length) {
      const dict = "{'descr': '<f4', 'fortran_order': False, 'shape': (0,)}".padEnd(length - 12);
      const bytes = Buffer.from(`\x93NUMPY\x02\0size${dict}`, 'latin1');
      bytes.writeUInt32LE(dict.length, 8);
      return ['npy', { bytes }];
    },
  },
  {
    ...{ what: 'tokens', most: 2 ** 24, code: 'over-limit', words: '16777216 tokens', mb: 1000 },
    call(maxLength) {
      const step = { use: 'text.tokenise', with: { tokeniser: 'words', maxLength, padding: 'max' }, in: { text: 'x' } };
      const files = { 'vocab.txt': '[PAD]\n[UNK]\n[CLS]\n[SEP]\na' };
      return ['run', through('string', step, 'ids.shape', { words: 'vocab.txt' }), { x: 'a' }, { files }];
    },
  },
  {
    ...{ what: 'shards', most: 10_000, code: 'tensor-mismatch', words: 'limit of 10000', mb: 500 },
    call: (count) => [
      'run',
      through('tensor', { use: 'ovms.demultiply', in: { x: 'x' } }, 'indices.shape'),
      { x: zeros(count, 1) },
    ],
  },
  {
    ...{ what: 'padded strings', most: 1024, code: 'invalid-input', words: 'over 1 GiB', mb: 1500 },
    call(rows) {
      const step = { use: 'ovms.input', with: { name: 'x', type: 'uint8', shape: [null, null] }, in: { tensor: 'x' } };
      const x = times(rows, (row) => (row ? '' : 'a'.repeat(2 ** 20 - 1)));
      return ['run', through('tensor', step, 'tensor.shape'), { x }];
    },
  },
  {
    ...{ what: "the compiler's memory", most: 64, past: 512, code: 'tensor-mismatch', words: 'over 2 GB', mb: 700 },
    call(side) {
      const step = { use: 'model.run', with: { model: 'net' }, in: { x: 'x' } };
      const rest = { files: { 'net.onnx': widening() }, options: { backend: 'wasm', threads: 1 } };
      return ['run', through('tensor', step, 'y.shape', { net: 'net.onnx' }), { x: zeros(1, 1, side, side) }, rest];
    },
  },
  ...[(count) => 'a\n'.repeat(count), (count) => `{"${count - 1}": "last"}`].map((write, isJson) => ({
    ...{ what: `labels in ${isJson ? 'JSON' : 'text'}`, most: 1e6, code: 'invalid-model', words: '1000000', mb: 500 },
    call: (count) => ['labels', { labels: Buffer.from(write(count)) }],
  })),
];

const LONG_ROW = { most: 2 ** 24 - 16, past: 2 ** 24 + 16, code: 'over-limit', words: 'A row has over', mb: 1000 };

const sparse = (size) => `${JSON.stringify({ x: { size, indices: [0], values: [1] } })}\n`;

const TABLES: Limit[] = [
  {
    ...{ what: 'a sparse vector', most: 2 ** 24, code: 'invalid-input', words: 'a list of numbers', mb: 1000 },
    call: (size) => ['table', { 'a.jsonl': sparse(1) + sparse(size).repeat(12) }, 'float32'],
  },
  { what: 'a row of CSV', ...LONG_ROW, call: (length) => ['table', { 'a.csv': `n,text\n1,${'a'.repeat(length)}\n` }] },
  {
    ...{ what: 'a quoted row of CSV', ...LONG_ROW },
    call: (length) => ['table', { 'a.csv': `n,text\n1,"${'ab""'.repeat(length / 4)}"\n` }],
  },
  {
    ...{ what: 'a row of many cells', ...LONG_ROW, mb: 1500 },
    call: (length) => ['table', { 'a.csv': `n,text\n1,a\n2,b\n${'"a",'.repeat(length / 4)}\n` }],
  },
  {
    what: 'a row of JSON Lines',
    ...LONG_ROW,
    call: (length) => ['table', { 'a.jsonl': `[${'1,'.repeat(length / 2)}1]\n` }],
  },
  {
    ...{ what: 'a row of a .npy file', most: 2 ** 22, code: 'over-limit', words: '4194305 elements', mb: 700 },
    call: (width) => [
      'table',
      { 'a.npy': writeNpy({ type: 'uint8', shape: [1, width], data: new Uint8Array(width) }) },
    ],
  },
  {
    ...{ what: 'the bytes in a row of a .npy file', most: 2 ** 16, code: 'over-limit', words: '64 MiB', mb: 700 },
    call: (width) => [
      'table',
      { 'a.npy': writeNpy({ type: 'string', shape: [1, width], data: Array(width).fill('a'.repeat(256)) }) },
    ],
  },
];

function gallery(people, dimensions = 2): [string, unknown] {
  const data = { format: 'inferloom-gallery', version: 1, space: 'mine', dimensions, people };
  return ['gallery', { 'people.json': JSON.stringify(data) }];
}
const ADA = { name: 'Ada', photos: [{ embedding: [1, 2] }] };
const code = 'invalid-gallery';

const GALLERIES: Limit[] = [
  {
    what: 'a name',
    most: 256,
    code,
    words: 'The name is',
    call: (length) => gallery([{ ...ADA, name: 'a'.repeat(length) }]),
  },
  {
    ...{ what: 'a thumbnail', most: 200_000, code, words: '200001 characters' },
    call: (length) => gallery([{ ...ADA, thumbnail: 'data:image/png;base64,'.padEnd(length, 'A') }]),
  },
  {
    ...{ what: 'an embedding', most: 8192, code, words: 'not 1 to 8192' },
    call: (length) => gallery([{ ...ADA, photos: [{ embedding: Array(length).fill(1) }] }], length),
  },
  {
    // The message counts those that were taken, so one call shows both sides.
    what: "a matcher's vectors",
    ...{ past: 65_537, code: 'invalid-input', words: 'no memory for more than 65536 embeddings', mb: 3200 },
    call: (count) => ['vectors', count],
  },
];

export const INPUTS = [...VALUES, ...TABLES, ...GALLERIES];

/** Within every limit, and a trap for code that takes quadratic time. */
export const oneNameManyTimes = () => gallery(times(50_000, (i) => ({ ...ADA, photos: [{ embedding: [1, i] }] })));
