// The routes over a pipeline that gives back what it gets. packages/compat/konduit/test has the real command and the real clients.
import { writeNpy } from '@inferloom/formats/arrays/npy';
import { writeBinarySerde } from '@inferloom/formats/dl4j/binary-serde';
import * as arrow from '@uwdata/flechette';
import { unzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { EVERY_FORM, echoing, formOf } from '../../test/echoing';

const floats = (shape, ...data) => ({ type: 'float32', shape, data: Float32Array.from(data) });
const columns = (types) => Object.entries(types).map(([name, type]) => ({ name, type }));
const ROW = columns({ n: 'Long', x: 'Double', word: 'String' });
const PROTOBUF = { 'content-type': 'application/octet-stream' };

describe('the first generation', () => {
  test('finds columns by name, in each form of JSON', async () => {
    const post = await echoing({ inputColumns: ROW, outputColumns: ROW });
    const row = { n: 7, x: 0.5, word: 'é' };
    for (const body of [{ word: 'é', x: '0.5', n: 7 }, [row], [[7, 0.5, 'é']], [7, 0.5, 'é']])
      expect((await post('/raw/json', body)).json).toEqual([row]);
    expect((await post('/RAW/Json', '{"n":9007199254740993,"x":null,"word":1}')).text).toBe(
      '[{"n":9007199254740993,"x":null,"word":"1"}]',
    );
  });

  test.for([
    [{ n: 7, x: 1, wrod: 'a' }, /no column "wrod". Did you mean "word"/],
    [{ n: 7, x: 1 }, /no value for "word"/],
    [{ n: 7.5, x: 1, word: 'a' }, /input "n": This is 7.5, in a column of type Long/],
    [{ n: 7, x: '1,5', word: 'a' }, /input "x": .* Send a number/],
    [[[7, 1]], /Row 0 has 2 values, for 3 columns/],
    [[], /no values/],
    ['{"n":', /not JSON/],
  ])('refuses %j, with the cause', async ([body, message]) => {
    const { status, json } = await (await echoing({ inputColumns: ROW }))('/raw/json', body);
    expect([status, json.error.message]).toEqual([400, expect.stringMatching(message)]);
  });

  test('words a tensor as each prediction type', async () => {
    const post = await echoing({});
    const file = writeNpy(floats([2, 2], 0.25, 0.75, 1, 0));
    const [batchId, rows] = [expect.stringMatching(/^[\da-f-]{36}$/), JSON.parse('[[0.25,0.75],[1,0]]')];
    expect((await post('/raw/numpy', file)).json).toEqual({
      out: { batchId, ndArray: { dataType: 'FLOAT', shape: [2, 2], data: rows.flat() } },
    });
    expect((await post('/classification/numpy', file)).json).toEqual({
      out: { batchId, decisions: [1, 0], probabilities: rows, labels: ['out'] },
    });
    expect((await post('/regression/numpy', file)).json).toEqual({ out: { batchId, values: rows } });
    expect((await post('/numpy/numpy', file)).bytes).toEqual(file);
    expect((await post('/yolo/numpy', file)).text).toMatch(/needs an object_detection_config/);
    expect(await post('/raw/nmupy', file)).toMatchObject({ status: 404, text: expect.stringContaining('NUMPY') });
  });

  test('binds parts by name, with a space for a colon, and joins a batch in order', async () => {
    const post = await echoing({ inputNames: ['a:0', 'b'], outputNames: ['x/y', 'z'], outputFormat: 'NUMPY' });
    const [one, two] = [writeNpy(floats([1, 2], 1, 2)), writeNpy(floats([1, 2], 3, 4))];
    const send = (names) => post('/raw/numpy', formOf(names.map((name) => [name, name.endsWith('0]') ? two : one])));
    const { bytes } = await send(['b[10]', 'a 0', 'b[9]']);
    expect(unzipSync(bytes)).toEqual({ 'x/y': one, z: writeNpy(floats([2, 2], 1, 2, 3, 4)) });
    expect((await send(['a:0'])).json.error.message).toMatch(/no file for "b".* "a:0", "b"/);
    expect((await send(['a:0', 'c'])).json.error.message).toMatch(/no input "c".* "a:0", "b"/);
    expect((await send(['a:0', 'b', 'b'])).json.error.message).toMatch(/"b" is there twice/);
  });

  test('/dynamicschema takes its types from the request', async () => {
    const post = await echoing({});
    const field = (type) => ({ fieldInfo: { type } });
    const array = Buffer.from(writeNpy(floats([2], 1, 2))).toString('base64');
    const schema = { in: { n: field('Integer'), a: field('NDArray'), b: field('Bytes') } };
    expect((await post('/dynamicschema', { schema, values: { in: { b: 'AQA=', a: array, n: 3 } } })).json).toEqual({
      out: [3, array, 'AQA='],
    });
    expect((await post('/dynamicschema', { schema, values: { in: { n: 3 } } })).text).toMatch(/only one of the schema/);
  });

  test('refuses to write a column of mixed tensors as Arrow', async () => {
    const post = await echoing({});
    for (const other of [2, [[2]]])
      expect(
        (
          await post('/arrow/json', [
            { a: [1], b: 'x' },
            { a: other, b: 'y' },
          ])
        ).text,
      ).toMatch(/has both .* Ask for JSON/);
  });

  test('never reads a picture from a path or an address', async () => {
    const post = await echoing({ inputColumns: columns({ photo: 'Image' }) });
    for (const photo of ['./photo.jpg', 'file:photo.jpg'])
      expect(await post('/raw/json', { photo })).toMatchObject({ status: 400, text: expect.stringMatching(/base64/) });
  });

  test('counts tensors, pictures and the values of a table against the limits', async () => {
    const post = await echoing({}, { maxTensorBytes: 100, maxItems: 2, maxValues: 1000 });
    const large = { type: 'float32', shape: [26], data: new Float32Array(26) };
    const table = arrow.tableToIPC(arrow.tableFromArrays({ a: Array(1000).fill(null) }), {});
    const pictures = formOf([0, 1, 2].map((item) => [`in[${item}]`, new Uint8Array(1)]));
    const bodies = { numpy: writeNpy(large), nd4j: writeBinarySerde(large), arrow: table, image: pictures };
    for (const [format, body] of Object.entries(bodies))
      expect((await post(`/raw/${format}`, body)).status, format).toBe(413);
    const small = arrow.tableToIPC(arrow.tableFromArrays({ a: Array(400).fill(null) }), {});
    const tables = (...names) => post('/raw/arrow', formOf(names.map((name) => [name, small])));
    expect([(await tables('in')).status, (await tables('in[0]', 'in[1]')).status]).toEqual([200, 413]);
  });
});

describe('the second generation', () => {
  test('keeps every type, through JSON and through protobuf', async () => {
    const post = await echoing({ generation: 2 });
    expect((await post('/predict', EVERY_FORM)).text).toBe(EVERY_FORM);
    const { bytes } = await post('/predict', EVERY_FORM, { accept: 'application/octet-stream' });
    expect((await post('/predict', bytes, PROTOBUF)).text).toBe(EVERY_FORM);
  });

  test('writes tensors as the request does, unless it asks otherwise', async () => {
    const post = await echoing({ generation: 2 });
    expect((await post('/predict', { x: [[1, 5.1, 1 / 3]] })).text).toBe('{"x":[[1.0,5.1,0.333333343]]}');
    expect((await post('/predict?tensors=base64', { x: [[1]] })).json.x).toEqual({
      '@NDArrayType': 'FLOAT',
      '@NDArrayShape': [1, 1],
      '@NDArrayDataBase64': 'AACAPw==',
    });
    const x = { '@NDArrayType': 'BFLOAT16', '@NDArrayShape': [1], '@NDArrayDataBase64': 'wD8=' };
    expect((await post('/predict?tensors=nested', { x })).text).toBe('{"x":[1.5]}');
  });

  test('reads a form', async () => {
    const form = formOf(Object.entries({ text: '"5"', list: '[1, 2]', file: new Uint8Array([1]) }));
    expect((await (await echoing({ generation: 2 }))('/predict', form)).json).toEqual({
      text: '"5"',
      list: [1, 2],
      file: { '@BytesBase64': 'AQ==' },
    });
  });

  test.for([
    [415, 'MISSING_OR_EMPTY_CONTENT_TYPE_HEADER', new Uint8Array(1), {}],
    [415, 'INVALID_CONTENT_TYPE_HEADER', '{}', { 'content-type': 'text/plain' }],
    [406, 'MISSING_OR_EMPTY_ACCEPT_HEADER', '{}', { accept: '' }],
    [406, 'INVALID_ACCEPT_HEADER', '{}', { accept: 'text/csv' }],
    [400, 'DATA_PARSING_ERROR', '[1]', {}],
    [400, 'DATA_PARSING_ERROR', '{"x":[[1],[2,3]]}', {}],
    [400, 'DATA_PARSING_ERROR', '{"x":{"@picture":0}}', {}],
    [413, 'DATA_PARSING_ERROR', '{"x":{"@NDArrayType":"FLOAT","@NDArrayShape":[1e9],"@NDArrayDataBase64":""}}', {}],
  ])('gives %i and %s for %s', async ([status, errorCode, body, headers]) => {
    const answer = await (await echoing({ generation: 2 }))('/predict', body, headers);
    expect(answer).toMatchObject({ status, json: { errorCode, errorMessage: expect.any(String) } });
  });
});
