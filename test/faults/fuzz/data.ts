// Sound messages, tables and galleries.
import { tableFromArrays, tableToIPC } from '@uwdata/flechette';
import { EVERY_FORM, echoing } from '../../../packages/compat/konduit/test/echoing';
import { lazyTensor } from '../../../packages/core/src/values/tensor';
import { encodeValue } from '../../../packages/core/src/values/wire';
import { writeNpy } from '../../../packages/formats/src/arrays/npy';
import { writeBinarySerde } from '../../../packages/formats/src/dl4j/binary-serde';
import { floats, picture } from '../../oracles/vision/tools';
import { sample } from './fuzz';

const TENSOR = floats([2, 2], [1, 2, 3, 4]);
const JSON_TYPE = { 'content-type': 'application/json' };
const BYTES_TYPE = 'application/octet-stream';

export function wire() {
  const image = picture([[1, 2]]);
  const recipe = { bytes: [2, 1, 0], mean: [0, 0, 0], scale: [1, 1, 1] };
  const planes = lazyTensor('float32', [1, 3, 1, 2], { images: [image], recipe }, () => new Float32Array(6));
  const values = [[TENSOR, TENSOR, image], { planes, long: 2n ** 60n, $: undefined, odd: [Number.NaN, -0] }];
  return values.map((value) => sample({ 'message.wire': encodeValue(value) }));
}

function arrays() {
  const plain = Buffer.from(writeNpy(TENSOR));
  const strewn = Buffer.from(plain.toString('latin1').replace('False', 'True '), 'latin1');
  const texts = writeNpy({ type: 'string', shape: [2, 1], data: ['é', 'two'] });
  return [plain, strewn, texts, writeNpy({ ...TENSOR, type: 'float16' })];
}

export const npy = () => arrays().map((bytes) => sample({ 'array.npy': bytes }));

export const tables = () => [
  sample({ 'rows.csv': 'A title\n\nw,x,note\n7,0.5,"a, ""b""\nc"\n2,1e3,\n3,-4,d\n' }, 'float32'),
  sample({ 'rows.csv': '\ufeffsep=;\r\nx;y\r\n1,5;2\r\n3;4,25\r\n' }, 'float64'),
  sample({ 'rows.jsonl': '{"id":9007199254740993,"x":[1,2]}\n{"id":2,"x":[3,4]}\n' }, 'int64'),
  sample({ 'rows.jsonl': '{"x":{"size":4,"indices":[1],"values":[2]}}\n{"x":[[1],[2]]}\n' }, 'float32'),
  ...npy(),
];

export function galleries() {
  const embedding = (first) => Array.from({ length: 128 }, (_, index) => first + index);
  const people = [
    { name: 'Ada', thumbnail: 'data:image/png;base64,AAAA', photos: [{ embedding: [1, 2, 3] }] },
    { name: 'Bo', photos: [{ embedding: [3, 2, 1] }, { embedding: [3, 2, 0] }] },
  ];
  const own = { format: 'inferloom-gallery', version: 1, space: 'mine', dimensions: 3, people };
  const faceApi = { labeledDescriptors: [{ label: 'Ada', descriptors: [embedding(1), embedding(2)] }] };
  return [sample({ 'people.json': own }), sample({ 'people.json': own }, true), sample({ 'old.json': faceApi }, true)];
}

export function arrowBodies() {
  const table = tableFromArrays({ n: [1n, null], word: ['a', 'b'], list: [[0.5], [1, 2]] });
  return [
    sample({ 'body.arrow': tableToIPC(table, { format: 'stream' }) }, '/raw/arrow'),
    sample({ 'body.arrow': tableToIPC(table, { format: 'file' }) }, '/arrow/arrow'),
  ];
}

export async function konduitBodies() {
  const part = '--b\r\nContent-Disposition: form-data; name="in"; filename="a"\r\n\r\n';
  const form = Buffer.concat([Buffer.from(part), writeNpy(TENSOR), Buffer.from('\r\n--b--\r\n')]);
  const formType = { 'content-type': 'multipart/form-data; boundary=b' };
  const dynamic = '{"schema":{"a":{"b":{"fieldInfo":{"type":"NDArray"}}}},"values":{"a":{"b":[[1,2]]}}}';
  const { bytes } = await (await echoing({ generation: 2 }))('/predict', EVERY_FORM, { accept: BYTES_TYPE });
  return [
    sample({ 'form.txt': form }, '/raw/numpy', formType),
    sample({ 'body.npy': writeNpy(TENSOR) }, '/arrow/numpy'),
    sample({ 'body.nd4j': writeBinarySerde(TENSOR) }, '/nd4j/nd4j'),
    sample({ 'body.json': '{"in":[[1,2],[3,4]]}' }, '/classification/json', JSON_TYPE),
    sample({ 'body.json': '[{"a":1,"b":"x","c":[1]},{"a":2,"b":null,"c":[2]}]' }, '/arrow/json', JSON_TYPE),
    sample({ 'body.json': dynamic }, '/dynamicschema', JSON_TYPE),
    sample({ 'body.json': EVERY_FORM }, '/predict', { ...JSON_TYPE, accept: BYTES_TYPE }),
    sample({ 'body.pb': bytes }, '/predict', { 'content-type': BYTES_TYPE }),
    sample({ 'form.txt': form }, '/predict', formType),
  ];
}
