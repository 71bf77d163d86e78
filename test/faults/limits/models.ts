import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { constants, crc32, deflateRawSync } from 'node:zlib';
import { BinaryWriter } from '@bufbuild/protobuf/wire';
import { unzipSync, zipSync } from 'fflate';
import { checksumOf } from '../../../packages/formats/src/tensorflow/table';
import { linearLayer, normalisedZip, sequentialZip, storedRow, zipOf } from '../../oracles/dl4j/tiny-zips';
import { MODELS } from '../../oracles/keras/recorded';
import { irOf, parameter } from '../../oracles/openvino/tiny-ir';
import { apply, pmml, model as pmmlModel, ref, regression, tag } from '../../oracles/pmml/written';
import { graphOf, node, placeholder, X } from '../../oracles/tensorflow/tiny-graphs';
import { functionalLayers } from '../fuzz/models';
import { type Limit, nested, times } from './limit';

const code = 'unsupported-model';
const model = (main, others = {}): [string, unknown] => ['model', { net: main, ...others }];
const padded = (bytes: Uint8Array, length: number, filler = 0) =>
  Buffer.alloc(length, filler).fill(bytes, 0, bytes.length);

const ZIPS: Limit[] = [
  {
    ...{ what: "a zip's entries", most: 10_000, code, words: 'more than 10000 entries', mb: 500 },
    call(count) {
      const notes = Object.fromEntries(times(count - 2, (i) => [`note${i}`, new Uint8Array()]));
      return model(zipSync({ ...unzipSync(sequentialZip()), ...notes }, { level: 0 }));
    },
  },
  {
    ...{ what: 'what is unpacked', most: 2 ** 28, past: 2 ** 28 + 2 ** 23, code, words: 'unpacks to', mb: 600 },
    call(bytes) {
      const entries = unzipSync(normalisedZip());
      const content = padded(entries['normalizer.bin'], bytes);
      // zlib is many times as fast as fflate, so its output is stored, and the directory then says what it is.
      const deflated = deflateRawSync(content, { strategy: constants.Z_RLE });
      const zip = Buffer.from(zipSync({ ...entries, 'normalizer.bin': deflated }, { level: 0 }));
      const record = zip.subarray(zip.lastIndexOf('PK\x01\x02'));
      record.writeUInt16LE(8, 10);
      record.writeUInt32LE(crc32(content), 16);
      record.writeUInt32LE(bytes, 24);
      return model(zip);
    },
  },
  {
    ...{ what: 'what is unpacked from a large zip', past: 2 ** 31, code, words: 'unpacks to', mb: 700 },
    call(bytes) {
      // At this size, 16 times the zip is more than 2 GiB.
      const entries = { filler: new Uint8Array(2 ** 27), ...unzipSync(normalisedZip()) };
      const zip = Buffer.from(zipSync(entries, { level: 0 }));
      zip.writeUInt32LE(bytes, zip.lastIndexOf('PK\x01\x02') + 24);
      return model(zip);
    },
  },
  {
    ...{ what: 'JSON in a zip', most: 2 ** 24, code, words: 'unpacks to', mb: 1000 },
    call(bytes) {
      // The most objects that so much text can hold.
      const json = `{"confs":[{"layer":${JSON.stringify(linearLayer(1))}}],"x":[{}${',{}'.repeat(bytes / 3 - 200)}]}`;
      const entries = { 'configuration.json': Buffer.from(json.padEnd(bytes)), 'coefficients.bin': storedRow([1, 0]) };
      return model(zipSync(entries, { level: 1 }));
    },
  },
];

const constantAt = (offset, element_type, shape) => ({ type: 'Const', data: { element_type, offset, shape, size: 4 } });

function broadcasts(count, length) {
  const made = times(count, () => ({ type: 'Broadcast', from: [1, 0] }));
  const xml = irOf([constantAt(0, 'i32', '1'), constantAt(0, 'f32', ''), ...made]);
  return model(xml, { 'net.bin': new Uint8Array(Int32Array.of(length).buffer) });
}

function iterator(steps) {
  const body = /<layers>.*<\/edges>/s.exec(irOf([parameter('1'), { type: 'Abs', from: [0] }]))[0];
  const map =
    '<input axis="0" external_port_id="0" internal_layer_id="0"/><output axis="0" external_port_id="9" internal_layer_id="2"/>';
  const xml = irOf([parameter(steps), { type: 'TensorIterator', from: [0] }]);
  return xml.replace(/type="TensorIterator"[^>]*>/, `$&<port_map>${map}</port_map><body>${body}</body>`);
}

const TRANSLATIONS: Limit[] = [
  {
    ...{ what: 'layers', most: 200_000, code, words: 'more than 200000 layers', mb: 1200 },
    call(count) {
      const confs = Array(count - 1).fill({ layer: { activation: { activationFn: { Identity: {} } } } });
      return model(zipOf({ confs: [{ layer: linearLayer(1) }, ...confs] }, storedRow([1, 0])));
    },
  },
  {
    ...{ what: 'constants', most: 2 ** 24, past: 2 ** 24 + 40, code, words: 'outgrow' },
    call: (length) => broadcasts(1, length),
  },
  {
    ...{ what: 'constants that add up', most: 4, past: 2000, code, words: 'outgrow', mb: 600 },
    call: (count) => broadcasts(count, 2 ** 22),
  },
  {
    ...{ what: "a model's dimensions", most: 16, code, words: '17 dimensions' },
    call: (rank) => model(irOf([parameter(Array(rank).fill(1)), { type: 'Abs', from: [0] }])),
  },
  {
    ...{ what: "a model's elements", most: 2 ** 31 - 1, code, words: 'as large as' },
    call: (length) => model(irOf([parameter(length), { type: 'Abs', from: [0] }])),
  },
  {
    ...{ what: "a TensorIterator's steps", most: 1024, code, words: 'more than 1024 steps', mb: 500 },
    call: (steps) => model(iterator(steps)),
  },
  {
    ...{ what: "DL4J's wrappers", most: 15, past: 17, code, words: 'inside more than 16' },
    call(depth) {
      const frozen = (layer) => ({ '@class': 'org.deeplearning4j.nn.conf.layers.misc.FrozenLayer', layer });
      return model(zipOf({ confs: [{ layer: nested(depth, frozen, linearLayer(1)) }] }, storedRow([1, 0])));
    },
  },
  {
    ...{ what: "Keras's nested models", past: 17, code, words: 'inside more than 16' },
    call(depth) {
      const sequential = (layer) => ({ class_name: 'Sequential', config: { name: 's', layers: [layer] } });
      const config = nested(depth, sequential, { class_name: 'ReLU', config: { name: 'r', trainable: true } });
      const entries = unzipSync(readFileSync(join(MODELS, 'cnn-3.keras')));
      return model(zipSync({ ...entries, 'config.json': Buffer.from(JSON.stringify(config)) }));
    },
  },
];

/** A checkpoint's index: one block of entries, as `[bytes shared with the last key, the rest of the key, value]`. */
function indexOf(entries) {
  const varints = (...numbers) => numbers.reduce((writer, each) => writer.uint32(each), new BinaryWriter()).finish();
  function blockOf(rows) {
    const parts = rows.flatMap(([shared, key, value]) => [
      varints(shared, key.length, value.length),
      Buffer.from(key),
      value,
    ]);
    const block = Buffer.concat([...parts, Buffer.alloc(5)]);
    return Buffer.concat([block, new Uint8Array(Uint32Array.of(checksumOf(block)).buffer)]);
  }
  const data = blockOf(entries);
  const places = blockOf([[0, 'z', varints(0, data.length - 5)]]);
  const footer = padded(varints(0, 0, data.length, places.length - 5), 40);
  return Buffer.concat([data, places, footer, Buffer.from('57fb808b247547db', 'hex')]);
}
const headerOf = (shards) => [0, '', new BinaryWriter().uint32(8).uint32(shards).finish()];

const TENSORFLOW: Limit[] = [
  {
    ...{ what: 'the depth of calls', most: 99, code, words: '100 deep' },
    call(depth) {
      const functions = times(depth, (i) => ({
        header: { name: `f${i}`, inputs: [{ name: 'in' }], outputs: [{ name: 'out' }] },
        nodes: [node('next', i + 1 < depth ? `f${i + 1}` : 'Relu', ['in'])],
        results: [{ name: 'out', source: i + 1 < depth ? 'next:out:0' : 'next:activations:0' }],
      }));
      return model(graphOf([X, node('y', 'f0', ['x'])], functions));
    },
  },
  {
    ...{ what: 'the parts of an Unpack', most: 4096, code, words: '4097 parts', mb: 500 },
    call(parts) {
      const unpack = node('parts', 'Unpack', ['x'], { num: ['integer', BigInt(parts)] });
      return model(graphOf([placeholder('x', [parts, 2]), unpack, node('y', 'Relu', ['parts'])]));
    },
  },
  {
    ...{ what: "a checkpoint's files", most: 4096, code, words: 'more than 4096 files' },
    call: (shards) => ['checkpoint', indexOf([headerOf(shards)])],
  },
  {
    ...{ what: "a checkpoint's names", most: 8191, past: 8193, code, words: 'long names', mb: 500 },
    call(count) {
      const name = (i) => (i ? [8188, String(i).padStart(4, '0')] : [0, 'a'.repeat(8192)]);
      return ['checkpoint', indexOf([headerOf(1), ...times(count, (i) => [...name(i), new Uint8Array()])])];
    },
  },
];

const giving = (expression) =>
  pmml(
    regression(
      'amount',
      {},
      tag('Output', {}, tag('OutputField', { name: 'o', feature: 'transformedValue' }, expression)),
    ),
  );

function network(width) {
  const input = tag('NeuralInput', { id: 'x' }, tag('DerivedField', {}, ref('x')));
  const layer = (name, count, from) =>
    tag(
      'NeuralLayer',
      {},
      times(count, (i) => tag('Neuron', { id: name + i }, tag('Con', { from, weight: 1 }))),
    );
  const output = tag('NeuralOutput', { outputNeuron: 'c0' }, tag('DerivedField', {}, ref('amount')));
  const layers = [layer('a', 4096, 'x'), layer('b', width, 'a0'), layer('c', 1, 'b0')];
  const parts = [tag('NeuralInputs', {}, input), layers, tag('NeuralOutputs', {}, output)];
  return pmml(pmmlModel('NeuralNetwork', 'amount', { activationFunction: 'identity' }, parts));
}

const PMML: Limit[] = [
  {
    ...{ what: 'levels of XML', most: 1000, code, words: 'nested more than 1000' },
    call: (depth) => model(giving(nested(depth - 4, (inner) => apply('abs', inner), ref('x')))),
  },
  {
    ...{ what: 'tests on a path of a tree', most: 2000, code, words: 'more than 2000 tests', mb: 500 },
    call(count) {
      const leaf = (value) =>
        tag('Node', { score: value }, tag('SimplePredicate', { field: 'x', operator: 'lessThan', value }));
      return model(pmml(pmmlModel('TreeModel', 'amount', {}, tag('Node', {}, tag('True'), times(count, leaf)))));
    },
  },
  {
    ...{ what: 'expressions', most: 49_000, past: 51_000, code, words: '100000 expressions', mb: 1000 },
    call: (count) =>
      model(giving(apply('sum', Array(Math.ceil(count / 100)).fill(apply('sum', Array(99).fill(ref('x'))))))),
  },
  {
    ...{ what: 'a table of weights', most: 4096, code, words: 'over 16777216 numbers', mb: 1200 },
    call: (width) => model(network(width)),
  },
];

function changedLayers(from, to): [string, unknown] {
  const { files } = functionalLayers();
  return ['tfjs', { ...files, 'model.json': Buffer.from(String(files['model.json']).replace(from, to)) }];
}

const TFJS: Limit[] = [
  {
    ...{
      what: "the weights of TensorFlow.js's layers",
      most: 2,
      past: 4e8,
      code: 'invalid-model',
      words: 'do not hold',
      mb: 500,
    },
    call: (units) => changedLayers('"units":2', `"units":${units}`),
  },
  {
    ...{
      what: 'a layer that waits for itself',
      past: 1,
      code: 'invalid-model',
      words: 'Nothing gives the layer "twice"',
      mb: 500,
    },
    call: (call) => changedLayers('[["twice",0,0,{}]]', `[["twice",${call},0,{}]]`),
  },
];

export const MODEL_LIMITS = [...TFJS, ...ZIPS, ...TRANSLATIONS, ...TENSORFLOW, ...PMML];
