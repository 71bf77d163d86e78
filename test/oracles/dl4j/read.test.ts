import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { compiledEngine } from '../../../packages/engines/src/compiled/engine';
import { readBinarySerde, writeBinarySerde } from '../../../packages/formats/src/dl4j/binary-serde';
import { toOnnxFile } from '../../../packages/formats/src/onnx/write';
import { readModel } from '../../../packages/formats/src/read-model';
import { needs, PYTHON } from '../../support/paths';
import { engines, expectOutputs, runOnce } from '../openvino/run';
import { floats } from '../vision/tools';
import { expectAsRecorded } from './compare';
import { casesIn, KEPT } from './oracle';
import { linearLayer, normalisedZip, sequentialZip, storedRow, zipOf } from './tiny-zips';

const kept = await casesIn(KEPT);
const file = (name) => readFileSync(join(KEPT, name));
const read = (bytes, settings = {}) => readModel({ address: 'the-model', bytes }, settings);
const portsOf = ({ runnable }) => [...runnable.inputs, ...runnable.outputs].map(({ name, shape }) => [name, shape]);

for (const recorded of kept) test(`as DL4J: ${recorded.name}`, () => expectAsRecorded(recorded));

test.for(['convolution', 'classifier'])('the compiler takes %s', async (name) => {
  const { path, inputs, outputs } = kept.find((each) => each.name === name);
  const { runnable } = await read(readFileSync(path), { shapes: { '*': inputs[0].shape.with(0, null) } });
  const actual = await runOnce(compiledEngine({ threads: 1 }), runnable, { [runnable.inputs[0].name]: inputs[0] });
  expectOutputs(actual, { [runnable.outputs[0].name]: outputs[0] }, 2e-5, name);
});

test('a batch, and the lengths that a zip does not store, are free', async () => {
  const [lstm, convolution] = [await read(file('lstm.zip')), await read(file('convolution.zip'))];
  expect(portsOf(lstm)).toEqual([
    ['input', [null, 4, null]],
    ['output', [null, 3, null]],
  ]);
  expect(portsOf(convolution)[0]).toEqual(['input', [null, null, null, 3]]);
  expect([lstm.runnable.batched, convolution.runnable.batched]).toEqual([true, true]);
});

// Two channels, a kernel of two, and two filters or one a channel. The input picks the second tap of the first channel.
test.for([
  ['Convolution1DLayer', 'MIXED_DATA_TYPES', [1, 2, 2], 8, { beta7: [2, 6], M1: [5, 6] }],
  ['DepthwiseConvolution2D', 'LONG_SHAPE', [1, 2, 2, 1], 4, { beta2: [2, 0], beta3: [3, 0] }],
])('a %s that releases order in two ways is read as "savedWith" says', async ([type, mode, shape, count, expected]) => {
  const window = { kernelSize: [2, 1], stride: [1, 1], padding: [0, 0], dilation: [1, 1], rnnDataFormat: 'NCW' };
  const changes = { '@class': `org.deeplearning4j.nn.conf.layers.${type}`, nout: 2, hasBias: false, ...window };
  const zip = zipOf(
    { confs: [{ layer: linearLayer(2, changes) }] },
    storedRow([1, 2, 3, 4, 5, 6, 7, 8].slice(0, count), mode),
  );
  await expect(read(zip)).rejects.toMatchObject({
    code: 'invalid-config',
    remedy: expect.stringContaining('"savedWith"'),
  });
  const [engine] = Object.values(await engines());
  for (const [savedWith, values] of Object.entries(expected)) {
    const { runnable } = await read(zip, { savedWith });
    const { output } = await runOnce(engine, runnable, { input: floats(shape, [0, 1, 0, 0]) });
    expect([...output.data]).toEqual(values);
  }
});

test('a zip that was unpacked, edited on Windows and packed again in its folder is the same model', async () => {
  const entries = unzipSync(file('old-graph.zip'));
  const text = `\ufeff${Buffer.from(entries['configuration.json']).toString().replaceAll('\n', '\r\n')}`;
  const again = zipSync({
    net: { ...entries, 'configuration.json': Buffer.from(text) },
    __MACOSX: { '._net': new Uint8Array(1) },
  });
  expect(toOnnxFile((await read(again)).runnable).bytes).toEqual(
    toOnnxFile((await read(file('old-graph.zip'))).runnable).bytes,
  );
});

test('all unknown classes are named at once', async () => {
  const layers = [{ '@class': 'com.example.One' }, linearLayer(1, { activationFn: { '@class': 'com.example.Two' } })];
  const zip = zipOf({ confs: layers.map((layer) => ({ layer })) }, storedRow([1, 0]));
  await expect(read(zip)).rejects.toThrow('"com.example.One" in layer 0, "com.example.Two" in the layer "sum"');
});

test('the layers must use up the parameters exactly', async () => {
  await expect(read(sequentialZip({ nin: 3 }))).rejects.toThrow('3 parameters of coefficients.bin are too few');
  await expect(read(sequentialZip({ nin: 1 }))).rejects.toThrow('has 3 parameters, but the layers take 2');
});

test('a normaliser that cannot be read can be skipped', async () => {
  const zip = zipSync({ ...unzipSync(normalisedZip()), 'normalizer.bin': Uint8Array.of(0xac, 0xed) });
  await expect(read(zip)).rejects.toThrow('Set "normaliser: skip"');
  expect((await read(zip, { normaliser: 'skip' })).notices).toEqual([]);
});

test.for([
  ['dl4j/kept/dense.zip', 'coefficients.bin'],
  ['keras/models/cnn-3.keras', 'model.weights.h5'],
])('a changed byte in the weights of %s is refused', async ([path, name]) => {
  const entries = unzipSync(readFileSync(join(KEPT, '../..', path)));
  const stored = Buffer.from(zipSync(entries, { level: 0 }));
  await read(stored);
  stored[stored.indexOf(entries[name]) + entries[name].length - 1] ^= 1;
  const reason = expect.stringContaining(`"${name}" does not match its checksum`);
  await expect(read(stored)).rejects.toMatchObject({ code: 'invalid-model', reason });
});

test('a zip with ZIP64 records and a comment, as Python writes it, passes its checksums', async (context) => {
  needs(context, 'python');
  const script = `import io, sys, zipfile
zipfile.ZIP64_LIMIT = zipfile.ZIP_FILECOUNT_LIMIT = 1
given, out = zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read())), io.BytesIO()
with zipfile.ZipFile(out, "w") as again:
    again.comment = b"packed again"
    for name in given.namelist(): again.writestr(name, given.read(name))
sys.stdout.buffer.write(out.getvalue())`;
  const again = execFileSync(PYTHON, ['-c', script], { input: file('dense.zip') });
  expect(again.includes('PK\x06\x06')).toBe(true);
  expect(toOnnxFile((await read(again)).runnable).bytes).toEqual(
    toOnnxFile((await read(file('dense.zip'))).runnable).bytes,
  );
});

test('a SameDiff graph leaves out its label and loss, also in a zip, and takes feeds and fetches', async () => {
  const ports = [
    ['x', [null, 1, 6, 6]],
    ['y', [null, 3]],
  ];
  expect(portsOf(await read(file('classifier.fb')))).toEqual(ports);
  expect(portsOf(await read(zipSync({ 'samediff.fb': file('classifier.fb') })))).toEqual(ports);
  const part = { graph: { feeds: ['reshape'], fetches: ['add'] }, shapes: { reshape: [null, 12] } };
  expect(portsOf(await read(file('classifier.fb'), part))).toEqual([
    ['reshape', [null, 12]],
    ['add', [null, 3]],
  ]);
  await expect(read(file('classifier.fb'), { graph: { fetches: ['loss'] } })).rejects.toThrow(
    'softmax_cross_entropy_loss',
  );
  await expect(read(file('classifier.fb'), { graph: { fetches: ['matmull'] } })).rejects.toThrow('"matmul"');
});

test('every cut of an ND4J body is refused', () => {
  const tensor = { type: 'int64', shape: [2, 1], data: BigInt64Array.of(-1n, 2n ** 53n + 1n) };
  const bytes = writeBinarySerde(tensor);
  expect(readBinarySerde(bytes, 'body')).toEqual(tensor);
  for (let length = 0; length < bytes.length; length++)
    expect(() => readBinarySerde(bytes.subarray(0, length), 'body')).toThrow('cannot be read as an ND4J array');
});
