import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { Validator } from '@seriousme/openapi-schema-validator';
import Ajv from 'ajv/dist/2020';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import { openGallery } from 'inferloom/gallery';
import { decodeValue, encodeValue, WIRE_TYPE } from 'inferloom/server';
import { describe, expect, test } from 'vitest';
import { BLAZEFACE, DLIB, groupPhoto } from '../../../test/support/paths';
import { swatch, workshop } from './support';

const { serve, write, path } = workshop();
const server = await serve('-c affine.json -c int64.json -c means.json -c sizes.json -c obey.json --workers 1');
const photo = await swatch(8);
const MEANS = { means: { type: 'float32', shape: [1, 3], data: [200, 100, 50] }, width: 8 };

function form(...parts) {
  const data = new FormData();
  for (const [name, value] of parts) data.append(name, typeof value === 'string' ? value : new Blob([value]));
  return data;
}

describe('a picture', () => {
  const base64 = photo.toString('base64');
  const pixels = {
    width: 8,
    height: 8,
    data: Uint8ClampedArray.from({ length: 256 }, (_, i) => [200, 100, 50, 255][i % 4]),
  };
  test.each([
    ['bare', photo, { 'content-type': 'image/png' }],
    ['as a JSON file with a byte order mark and no type', `\uFEFF\r\n{"photo":"${photo.toString('base64')}"}`, {}],
    ['bare, under the wrong type', photo, { 'content-type': 'image/jpeg' }],
    ['in chunks', new Blob([photo]).stream()],
    ['with gzip', gzipSync(photo), { 'content-encoding': 'gzip' }],
    ['in a form', form(['photo', photo])],
    ['in a form, under any name', form(['file', photo])],
    ['in base64', { photo: base64 }],
    ['as b64', { photo: { b64: base64 } }],
    ['as a data URL, under "inputs"', { inputs: { photo: `data:image/png;base64,${base64}` } }],
    [
      'in JSON with a BOM and a charset',
      `\uFEFF{"photo":"${base64}"}`,
      { 'content-type': 'Application/JSON; charset=utf-8' },
    ],
    ['as a file in the binary form', encodeValue({ photo }), { 'content-type': WIRE_TYPE }],
    ['as pixels in the binary form', encodeValue({ photo: pixels }), { 'content-type': WIRE_TYPE }],
  ])('%s', async (_, body, headers = {}) => {
    expect(await server.run('means', body, { headers })).toMatchObject({
      status: 200,
      outputs: MEANS,
      ms: expect.any(Number),
    });
  });

  test('from curl, with no header', async () => {
    write('photo.png', photo);
    const curl = [
      '-s',
      '--noproxy',
      '*',
      '--data-binary',
      `@${path('photo.png')}`,
      `${server.url}/pipelines/means/run`,
    ];
    expect(JSON.parse((await promisify(execFile)('curl', curl)).stdout).outputs).toMatchObject(MEANS);
  });
});

test('a form carries text, JSON and several files', async () => {
  expect((await server.run('means', form(['photo', photo], ['note', '"é" 1']))).outputs.note).toBe('"é" 1');
  const { outputs } = await server.run(
    'sizes',
    form(['photos', photo], ['photos', await swatch(3)], ['rows', '[[1,2]]']),
  );
  expect(outputs).toEqual({ widths: [{ width: 8 }, { width: 3 }], shapes: [{ shape: [2] }] });
});

test('the binary form comes back when it is asked for', async () => {
  const x = { type: 'float32', shape: [1, 3], data: Float32Array.of(1, Number.NaN, -Infinity) };
  const headers = { 'content-type': WIRE_TYPE, accept: WIRE_TYPE };
  const response = await fetch(`${server.url}/pipelines/affine/run`, {
    method: 'POST',
    headers,
    body: encodeValue({ x }),
  });
  expect(decodeValue(new Uint8Array(await response.arrayBuffer())).outputs.y.data).toEqual(
    Float32Array.of(3, Number.NaN, -Infinity),
  );
});

test.each([
  ['bare digits', '{"x": [9007199254740993, -5]}'],
  ['digits in quotes', '{"x": {"type": "int64", "shape": [2], "data": ["9007199254740993", "-5"]}}'],
])('P14: 2^53 + 1 stays exact through JSON, as %s', async (_, body) => {
  expect((await server.run('int64', body)).text).toContain('"data":[9007199254740993,-5]');
});

test.each([
  ['an unknown pipeline', 'afine', { x: [] }, 404, 'not-found', /Did you mean "affine"/],
  ['an unknown input', 'affine', { z: 1 }, 400, 'invalid-input', /no input "z"/],
  ['a missing input', 'affine', {}, 400, 'invalid-input', /"x" is missing/],
  ['broken JSON', 'affine', '{"x": [1,', 400, 'invalid-input', /not JSON/],
  ['a wrong shape', 'affine', { x: [[1, 2]] }, 400, 'tensor-mismatch', /\[\?,3\]/],
  ['P14: a fraction for int64', 'int64', { x: [1.5] }, 400, 'tensor-mismatch', /input "x".*float64.*int64/],
  ['a picture for a tensor', 'affine', photo, 400, 'invalid-input', /bare body/],
  ['P18: an empty file', 'means', '', 400, 'invalid-image', /empty/],
  ['P18: half a PNG', 'means', photo.subarray(0, 60), 400, 'invalid-image', /PNG/],
  ['P18: half a JPEG', 'means', readFileSync(groupPhoto(1)).subarray(0, 40_000), 400, 'invalid-image', /JPEG.*cut off/],
  [
    'a text file that is not UTF-8',
    'means',
    form(['photo', photo], ['note', Buffer.from('café', 'latin1')]),
    400,
    'invalid-input',
    /"note" is not UTF-8/,
  ],
  ['P18: HEIC', 'means', readFileSync('test/support/media/gradient.heic'), 400, 'invalid-image', /HEIC/],
  ['a step that throws', 'obey', { order: { fail: true } }, 500, 'step-failed', /step "done": It was told to fail/],
])('%s is refused with its status', async (_, name, body, status, code, message) => {
  const answer = await server.run(name, body);
  expect(answer).toMatchObject({ status, error: { code, message: expect.stringMatching(message) } });
  expect(answer.text).not.toMatch(/\.json|\n\s+at /);
});

test('pipelines are listed and described', async () => {
  const { pipelines, limits } = await server.get('/pipelines');
  expect(pipelines.map(({ name }) => name)).toEqual(['affine', 'int64', 'means', 'sizes', 'obey']);
  expect(limits.maxBodyBytes).toBe(32e6);
  const spec = { type: 'float32', shape: [null, 3] };
  expect(await server.get('/pipelines/affine')).toMatchObject({
    inputs: { x: 'tensor' },
    tensors: { inputs: { x: spec }, outputs: { y: spec } },
    backend: { name: 'cpu' },
    workers: 1,
  });
});

test('the OpenAPI document is valid, and real answers fit it', async () => {
  const document = await server.get('/openapi.json');
  expect(await new Validator().validate(document)).toEqual({ valid: true });
  const { responses } = document.paths['/pipelines/means/run'].post;
  for (const [response, body] of [
    [responses[200], photo],
    [responses.default, 'text'],
  ]) {
    const fits = new Ajv({ strict: false }).compile({
      ...response.content['application/json'].schema,
      components: document.components,
    });
    expect(fits(JSON.parse((await server.run('means', body)).text))).toBe(true);
    expect(fits({})).toBe(false);
  }
});

test('metrics count each pipeline and step, and the log has the request id', async () => {
  const value = async (series) => {
    const text = await (await fetch(`${server.url}/metrics`)).text();
    return Number(
      text
        .split('\n')
        .find((line) => line.startsWith(series))
        ?.split(' ')[1] ?? 0,
    );
  };
  const series = [
    'inferloom_requests_total{pipeline="affine",protocol="http",method="run",status="200"}',
    'inferloom_step_seconds_count{pipeline="affine",step="y"}',
  ];
  const before = await Promise.all(series.map(value));
  const { headers } = await server.run('affine', { x: [[1, 2, 3]] }, { headers: { 'x-request-id': 'order-17' } });
  expect(await Promise.all(series.map(value))).toEqual(before.map((count) => count + 1));
  expect(headers.get('x-request-id')).toBe('order-17');
  expect(await server.logged(({ id }) => id === 'order-17')).toMatchObject({ pipeline: 'affine', status: 200 });
  const odd = await server.run('affine', { x: [[1, 2, 3]] }, { headers: { 'x-request-id': '<b> "x"' } });
  expect(odd.headers.get('x-request-id')).toMatch(/^[\da-f-]{36}$/);
});

test('faces equal those found in-process, get their names from --gallery, and may be none', async () => {
  const pipeline = await createPipeline(faces({ detector: BLAZEFACE, embedder: DLIB }));
  const { faces: expected } = await pipeline.run({ image: groupPhoto(1) }).finally(pipeline.dispose);
  const gallery = await openGallery(path('people.json'));
  await gallery.enrol('First', { embedding: expected[0].embedding, space: expected[0].space });
  await gallery.close();
  const models = ['--model', `detector=${BLAZEFACE}`, '--model', `embedder=${DLIB}`];
  const own = await serve([
    '-c',
    'faces',
    '-c',
    'affine.json',
    ...models,
    '--gallery',
    'people.json',
    '--workers',
    '1',
  ]);

  const { outputs } = await own.run('faces', readFileSync(groupPhoto(1)));
  expect(outputs.faces.map(({ box }) => box)).toEqual(expected.map(({ box }) => box));
  expect(outputs.faces.map(({ match }) => match?.name ?? null)).toEqual([
    'First',
    ...expected.slice(1).map(() => null),
  ]);
  expect(await own.run('faces', await swatch(320, 240))).toMatchObject({ status: 200, outputs: { faces: [] } });
  await own.stop();
  expect(JSON.stringify(own.log)).not.toContain(String(outputs.faces[0].embedding[0]).slice(0, 9));
});
