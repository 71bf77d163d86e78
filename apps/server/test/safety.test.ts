import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import fc from 'fast-check';
import { encodeValue, WIRE_TYPE } from 'inferloom/server';
import { describe, expect, test } from 'vitest';
import { startServer as startFileServer } from '../../cli/test/server';
import { announce, swatch, workshop } from './support';

const { serve, write, path } = workshop();
write('tokens.txt', '\uFEFFsecond-secret\r\n\r\n');
const [open, locked] = await Promise.all([
  serve('-c affine.json -c means.json -c sizes.json --workers 1 --cors https://App.example/'),
  serve('-c affine.json --workers 1 --share --token-file tokens.txt', { INFERLOOM_TOKENS: 'first-secret' }),
]);
const ROW = { x: [[1, 2, 3]] };
const wire = { headers: { 'content-type': WIRE_TYPE } };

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
    expect(await announce(open, { host: 'pages.example:8080', 'content-length': 0 }).status).toBe(403);
    expect(await announce(open, { host: 'localhost:8080', 'content-length': 0 }).status).toBe(400);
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

test('large uploads that stall hold no memory that they have not used', async () => {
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
  expect(
    imports.filter((name) => !/^(hono|zod|p-limit|fastest-levenshtein|@petamoriken\/float16)\b/.test(name)),
  ).toEqual([]);
});
