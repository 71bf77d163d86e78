import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { encodeValue, WIRE_TYPE } from 'inferloom/server';
import { describe, expect, test } from 'vitest';
import { startServer as startFileServer } from '../cli/server';
import { swatch, workshop } from './support';

const { serve, write, path } = workshop();
const LIMITS =
  '--max-body-mb 0.2 --max-held-mb 0.3 --max-pixels 10000 --max-tensor-mb 0.1 --max-items 5 --max-nesting 7 --max-values 1000';
write('tokens.txt', '\uFEFFsecond-secret\r\n\r\n');
write('same.json', JSON.stringify({ inputs: { photo: 'image' }, steps: {}, outputs: { same: 'photo' } }));
const [open, locked] = await Promise.all([
  serve(`-c affine.json -c means.json -c sizes.json -c same.json --workers 1 --cors https://App.example/ ${LIMITS}`),
  serve('-c affine.json --workers 1 --share --token-file tokens.txt', { INFERLOOM_TOKENS: 'first-secret' }),
]);
const ROW = { x: [[1, 2, 3]] };
const wire = { headers: { 'content-type': WIRE_TYPE } };

/** Sends the headers of a POST, and no body. */
function announce(headers) {
  const pending = request(`${open.url}/pipelines/means/run`, { method: 'POST', headers, agent: false }).on(
    'error',
    () => {},
  );
  pending.flushHeaders();
  return {
    pending,
    status: once(pending, 'response').then(
      ([response]) => response.statusCode,
      () => 'cut',
    ),
  };
}

test('it listens on loopback', () => {
  expect(open.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
});

describe('tokens', () => {
  test.each([
    [undefined, 401],
    ['Bearer first', 401],
    ['Bearer first-secretfirst-secret', 401],
    ['first-secret', 401],
    ['Bearer first-secret', 200],
    ['bearer second-secret', 200],
  ])('%s gives %i', async (authorization, status) => {
    expect((await locked.run('affine', ROW, { headers: authorization && { authorization } })).status).toBe(status);
  });

  test('every route but the health checks needs one, and none is logged', async () => {
    const statusOf = async (route, method) => (await fetch(locked.url + route, { method })).status;
    for (const route of [
      '/pipelines',
      '/pipelines/affine',
      '/pipelines/affine/config.json',
      '/pipelines/affine/models/a/b',
      '/openapi.json',
      '/metrics',
    ])
      expect([route, await statusOf(route)]).toEqual([route, 401]);
    for (const route of ['/offload', '/offload/1', '/gallery/identify'])
      expect([route, await statusOf(route, 'POST')]).toEqual([route, 401]);
    for (const route of ['/v2/health/live', '/v2/health/ready']) expect(await statusOf(route)).toBe(200);
    await locked.logged(({ method }) => method === 'identify');
    expect(JSON.stringify(locked.log)).not.toContain('secret');
  });

  test('an empty list of them does not start an open server', async () => {
    await expect(serve('-c affine.json', { INFERLOOM_TOKENS: ' ' })).rejects.toThrow(/exited with 1: .*holds no token/);
  });
});

describe('pages', () => {
  test('of a listed origin are let in, and others are refused before anything runs', async () => {
    const asked = {
      origin: 'https://app.example',
      'access-control-request-method': 'POST',
      'access-control-request-headers': 'authorization',
    };
    const preflight = await fetch(`${open.url}/offload`, { method: 'OPTIONS', headers: asked });
    expect(preflight.headers.get('access-control-allow-headers')).toBe('authorization');
    for (const body of [ROW, {}]) {
      const { headers } = await open.run('affine', body, { headers: { origin: 'https://app.example' } });
      expect(headers.get('access-control-allow-origin')).toBe('https://app.example');
    }
    for (const origin of ['https://app.example.org', 'http://app.example', 'null']) {
      const { status, headers } = await open.run('affine', ROW, { headers: { origin } });
      expect([status, headers.get('access-control-allow-origin')]).toEqual([403, null]);
    }
    expect((await open.run('affine', ROW, { headers: { origin: open.url } })).status).toBe(200);
  });

  test('cannot reach it by pointing a name of their own at loopback', async () => {
    expect(await announce({ host: 'pages.example:8080', 'content-length': 0 }).status).toBe(403);
    expect(await announce({ host: 'localhost:8080', 'content-length': 0 }).status).toBe(400);
  });
});

test('a request makes it read no path and fetch no URL', async () => {
  const photo = await swatch(8);
  write('photo.png', photo);
  const files = await startFileServer({ '/photo.png': photo });
  for (const where of [path('photo.png'), 'photo.png', `file://${path('photo.png')}`, `${files.url}/photo.png`]) {
    const form = new FormData();
    form.set('photo', where);
    for (const answer of [
      await open.run('means', { photo: where }),
      await open.run('means', form),
      await open.run('means', encodeValue({ photo: where }), wire),
      await open.run('sizes', { photos: [where] }),
    ])
      expect(answer).toMatchObject({
        status: 400,
        error: { code: 'invalid-image', message: expect.stringMatching(/no path/) },
      });
  }
  files.close();
  expect(files.requests).toEqual([]);
  const headers = { authorization: 'Bearer first-secret' };
  expect((await fetch(`${locked.url}/pipelines/affine/models/..%2F..%2Ftokens.txt`, { headers })).status).toBe(404);
  expect((await fetch(`${open.url}/pipelines/affine/config.json`)).status).toBe(404);
});

describe('limits', async () => {
  const half = (await swatch(80)).toString('base64');
  const manyParts = new FormData();
  for (let i = 0; i < 6; i++) manyParts.append('photos', half);
  test.each([
    ['a body in chunks', 'means', new Blob([new Uint8Array(300_000)]).stream(), {}, /--max-body-mb/],
    [
      'a body that inflates',
      'means',
      gzipSync(new Uint8Array(50e6)),
      { headers: { 'content-encoding': 'gzip' } },
      /--max-body-mb/,
    ],
    // Only its header is there, so a decoder that was let loose on it would call it damaged.
    ['pixels, from the header', 'means', (await swatch(4000)).subarray(0, 2000), {}, /4000×4000.*--max-pixels/],
    ['pixels, of all the pictures', 'sizes', { photos: [half, half] }, {}, /--max-pixels/],
    ['a tensor', 'affine', { x: { type: 'float32', shape: [1e6, 3], data: [] } }, {}, /--max-tensor-mb/],
    ['an empty tensor with a long side', 'sizes', { rows: { shape: [1e9, 0], data: [] } }, {}, /--max-tensor-mb/],
    [
      'a bare array in the binary form',
      'affine',
      encodeValue({ x: new Float32Array(30_000) }),
      wire,
      /--max-tensor-mb/,
    ],
    [
      'rows of bytes in the binary form',
      'affine',
      encodeValue({ x: [new Uint8Array(30_000)] }),
      wire,
      /--max-tensor-mb/,
    ],
    ['pictures, before any is opened', 'sizes', { photos: Array(6).fill('A'.repeat(40)) }, {}, /over 5 pictures/],
    ['fan-out', 'sizes', { rows: [1, 2, 3, 4, 5, 6] }, {}, /step "shapes".*6 items.*--max-items/],
    ['the parts of a form', 'sizes', manyParts, {}, /over 5 parts/],
    ['nesting', 'affine', `{"x":${'['.repeat(50_000)}`, {}, /--max-nesting/],
    ['nesting in the binary form', 'affine', encodeValue({ x: [[[[[[[1]]]]]]] }), wire, /--max-nesting/],
    ['values', 'affine', { x: Array(1001).fill(0) }, {}, /--max-values/],
  ])('%s', async (_, name, body, init, message) => {
    expect(await open.run(name, body, init)).toMatchObject({
      status: 413,
      error: { code: 'over-limit', message: expect.stringMatching(message) },
    });
  });

  const picture = { width: 50, height: 50, data: new Uint8ClampedArray(10_000) };
  const recipe = { bytes: [0, 1, 2], mean: [0, 0, 0], scale: [1, 1, 1] };
  /** As `encodeValue` writes a tensor of pictures. */
  function planesOf(images) {
    const body = Buffer.from(encodeValue([[{ '!': 'planes', value: { recipe, images } }]]));
    return body.fill('$', body.indexOf('!'), body.indexOf('!') + 1);
  }
  const empty = (shape) => encodeValue([[{ type: 'float32', shape, data: new Float32Array() }]]);
  test.each([
    ['one picture many times over', planesOf(Array(20).fill(picture)), 413, /--max-tensor-mb/],
    ['an empty tensor with a long side', empty([1e9, 0]), 413, /--max-tensor-mb/],
    ['a shape that is none', empty([0, -3]), 400, /not a shape/],
  ])('offloaded: %s', async (_, body, status, message) => {
    const work = { use: 'model.run', with: { model: 'model 1' }, in: { input: 'input 1' } };
    const parts = [{ step: 'y', work, models: ['net'], hashes: [[]] }];
    const agreed = await open.get('/offload', { method: 'POST', body: JSON.stringify({ pipeline: 'affine', parts }) });
    expect(agreed.error).toBeUndefined();
    const response = await fetch(`${open.url}/offload/${agreed.parts[0].id}`, { method: 'POST', body });
    expect([response.status, (await response.json()).error.message]).toEqual([status, expect.stringMatching(message)]);
  });

  test('pictures that do not fit a worker together take turns', async () => {
    const answers = await Promise.all(Array.from({ length: 8 }, () => open.run('means', { photo: half })));
    expect(answers.map(({ outputs }) => outputs.width)).toEqual(Array(8).fill(80));
  });

  test('outputs that are too large for JSON come in a binary form', async () => {
    const photo = await swatch(100);
    const infer = (binary_data_output) =>
      JSON.stringify({
        inputs: [{ name: 'photo', datatype: 'BYTES', shape: [1], data: [photo.toString('base64')] }],
        parameters: { binary_data_output },
      });
    const statusOf = async (route, body, headers) =>
      (await fetch(open.url + route, { method: 'POST', body, headers })).status;
    expect([
      await statusOf('/pipelines/same/run', photo),
      await statusOf('/pipelines/same/run', photo, { accept: WIRE_TYPE }),
      await statusOf('/v2/models/same/infer', infer(false)),
      await statusOf('/v2/models/same/infer', infer(true)),
    ]).toEqual([413, 200, 413, 200]);
  });

  test('brackets in a string are not nesting', async () => {
    const note = '\\"[[[[[[[[';
    expect((await open.run('means', { photo: half, note })).outputs.note).toBe(note);
  });

  test('a body is refused by its length, before it is sent', async () => {
    expect(await announce({ 'content-length': 200_001 }).status).toBe(413);
  });

  test('the bodies in hand are bounded together, and one that never comes is given up', async () => {
    const uploads = [1, 2].map(() => announce({ 'content-length': 200_000, 'x-timeout-ms': 1000 }));
    expect((await Promise.all(uploads.map(({ status }) => status))).sort()).toEqual([429, 504]);
    expect((await open.run('means', new Uint8Array(200_000))).status).toBe(400);
  });
});

test('large uploads that stall hold no room that they have not used', async () => {
  const headers = { authorization: 'Bearer first-secret', 'content-length': 32e6, expect: '100-continue' };
  const stalled = Array.from({ length: 8 }, () =>
    request(`${locked.url}/pipelines/affine/run`, { method: 'POST', headers, agent: false }).on('error', () => {}),
  );
  await Promise.all(stalled.map((upload) => once(upload, 'continue')));
  const padded = JSON.stringify(ROW) + ' '.repeat(3e6);
  const { status } = await locked.run('affine', padded, { headers: { authorization: headers.authorization } });
  for (const upload of stalled) upload.destroy();
  expect(status).toBe(200);
});

test('no body, however odd, is a fault of the server', async () => {
  const shape = fc.array(fc.oneof(fc.nat(4), fc.jsonValue({ maxDepth: 1 })), { maxLength: 3 });
  const type = fc.constantFrom('float32', 'int64', 'string', 'constructor', 7);
  const json = fc.jsonValue({ maxDepth: 2 });
  const value = fc.oneof(
    json,
    fc.record({ type, shape, data: json }),
    fc.record({ width: json, height: json, data: fc.array(json) }),
    fc.record({ b64: json }),
  );
  const target = fc.constantFrom(['affine', 'x'], ['means', 'photo'], ['sizes', 'photos'], ['sizes', 'rows']);
  await fc.assert(
    fc.asyncProperty(target, value, fc.boolean(), async ([name, input], given, isBinary) => {
      const inputs = { [input]: given };
      const { status, text } = await (isBinary ? open.run(name, encodeValue(inputs), wire) : open.run(name, inputs));
      expect(status, text).toBeLessThan(500);
    }),
    { seed: 5, numRuns: 300 },
  );
});

test('the exported app imports nothing from Node', () => {
  const imports = [
    ...readFileSync('dist/server/index.js', 'utf8').matchAll(/(?:^import [^"]*|import\()"([^"]+)"/gm),
  ].map(([, name]) => name);
  expect(imports).toContain('hono');
  expect(imports.filter((name) => !/^(hono|zod|fastest-levenshtein|@petamoriken\/float16)\b/.test(name))).toEqual([]);
});
