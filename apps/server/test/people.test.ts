// The command, with real models and a gallery that does not exist yet.
import { once } from 'node:events';
import { request } from 'node:http';
import { gzipSync } from 'node:zlib';
import { Validator } from '@seriousme/openapi-schema-validator';
import Ajv from 'ajv/dist/2020';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import { openGallery, serverGallery } from 'inferloom/gallery';
import sharp from 'sharp';
import { afterEach, expect, test } from 'vitest';
import { faceOf } from '../../../packages/faces/test/support';
import { BLAZEFACE, DLIB } from '../../../test/support/paths';
import { threeFaces } from '../../../test/support/pictures';
import { clientOf } from './people-support';
import { swatch, workshop } from './support';

const { serve, path } = workshop();
const models = ['--model', `detector=${BLAZEFACE}`, '--model', `embedder=${DLIB}`];
const limits = '--workers 1 --identify-rate 3 --max-body-mb 1 --max-import-mb 3 --cors https://app.example';
const server = await serve([...`-c faces -c affine.json ${limits}`.split(' '), ...models], {
  INFERLOOM_GALLERY: 'people.db',
  INFERLOOM_TOKENS: 'page-secret,greedy-secret',
  INFERLOOM_ADMIN_TOKENS: 'admin-secret',
});
const call = clientOf(server.url);
const admin = serverGallery({ url: server.url, token: 'admin-secret' });
const PAGE = { token: 'page-secret' };

const group = await sharp(await threeFaces())
  .jpeg({ quality: 95 })
  .toBuffer();
const portrait = await sharp(group).extract({ left: 328, top: 32, width: 160, height: 192 }).png().toBuffer();
const embedded = (person, photo = 0) => ({ faces: [faceOf(person, photo)] });

function form(fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields))
    data.set(name, value instanceof Buffer ? new Blob([value]) : value);
  return data;
}

afterEach(async () => {
  await Promise.all((await admin.people()).map(({ name }) => admin.remove(name)));
});

test('a photo is enrolled, and named in each form that a run takes, as it is in-process', async () => {
  const pipeline = await createPipeline(faces({ detector: BLAZEFACE, embedder: DLIB }), { threads: 1 });
  const [[own], expected] = [
    (await pipeline.run({ image: portrait })).faces,
    (await pipeline.run({ image: group })).faces,
  ];
  await pipeline.dispose();
  const local = await openGallery(path('local.json'));
  await local.enrol('Ada', own);
  const named = local.identifyAll(expected).map((match, place) => ({
    box: expected[place].box,
    match: match && { name: 'Ada', similarity: expect.closeTo(match.similarity, 4) },
  }));
  await local.close();
  expect(named.map(({ match }) => match?.name).sort()).toEqual(['Ada', undefined, undefined]);

  expect((await call('POST', '/gallery/people/Ada', portrait)).json).toEqual({ name: 'Ada', box: own.box });
  for (const body of [group, form({ upload: group }), { image: group.toString('base64') }])
    expect((await call('POST', '/gallery/identify', body, PAGE)).json).toEqual({ faces: named });
  expect((await call('POST', '/pipelines/faces/run', group, PAGE)).json.outputs.faces).toMatchObject(named);
  const nearest = { name: 'Ada', similarity: expect.closeTo(1, 4) };
  expect((await call('POST', '/gallery/search', portrait)).json).toEqual({ matches: [nearest], box: own.box });

  expect(await call('POST', '/gallery/people/Twin', portrait)).toMatchObject({ status: 409, code: 'face-taken' });
  expect((await call('POST', '/gallery/people/Twin', form({ image: portrait, force: 'true' }))).status).toBe(200);
  const blank = await swatch(64);
  expect((await call('POST', '/gallery/identify', blank, PAGE)).json).toEqual({ faces: [] });
  expect((await call('POST', '/pipelines/faces/run', blank, PAGE)).json.outputs).toEqual({ faces: [] });
});

test('of faces of one size, that in the middle of the upright photo is enrolled, or none', async () => {
  const beside = (right) =>
    sharp(portrait)
      .extend({ right })
      .composite([{ input: portrait, left: 160, top: 0 }])
      .png()
      .toBuffer();
  const sideways = await sharp(await beside(320))
    .rotate(270)
    .withMetadata({ orientation: 6 })
    .jpeg({ quality: 95 })
    .toBuffer();
  const { box } = (await call('POST', '/gallery/people/Ada', sideways)).json;
  expect([box.x > 160, box.x + box.width < 320]).toEqual([true, true]);
  for (const [body, code, query = ''] of [
    [await beside(160), 'invalid-input'],
    [await swatch(64), 'no-face'],
    [await sharp(portrait).blur(5).toBuffer(), 'poor-face'],
    ['not a picture', 'invalid-image'],
    [{ image: path('local.json') }, 'invalid-image'],
    [portrait, 'invalid-input', '?pipeline=affine'],
  ])
    expect(await call('POST', `/gallery/people/Nobody${query}`, body)).toMatchObject({ status: 400, code });
  expect(await admin.people()).toEqual([{ name: 'Ada', photos: 1 }]);
});

test('all but identifying needs an admin token, which is checked before the body comes', async () => {
  await admin.enrol('Ada', faceOf(1));
  const { paths } = (await call('GET', '/openapi.json', undefined, PAGE)).json;
  const routes = Object.entries(paths)
    .filter(([route]) => route.startsWith('/gallery') && route !== '/gallery/identify')
    .flatMap(([route, methods]) => Object.keys(methods).map((method) => [method, route.replace(/\{\w+\}/g, 'Ada')]));
  expect(routes.length).toBe(12);
  for (const [method, route] of routes) {
    for (const token of ['page-secret', 'admin', null])
      expect(await call(method.toUpperCase(), route, undefined, { token })).toMatchObject({
        status: 403,
        code: 'forbidden',
      });
  }
  const headers = { authorization: 'Bearer page-secret', 'content-length': 1000 };
  const pending = request(`${server.url}/gallery/import`, { method: 'POST', headers, agent: false });
  pending.on('error', () => {}).flushHeaders();
  expect((await once(pending, 'response'))[0].statusCode).toBe(403);
  pending.destroy();
  expect(await admin.people()).toEqual([{ name: 'Ada', photos: 1 }]);
  expect((await call('POST', '/pipelines/affine/run', { x: [[1, 2, 3]] })).status).toBe(200);
});

test("a token's faces are counted on every route that gives a similarity", async () => {
  const greedy = { token: 'greedy-secret' };
  const crowd = { faces: Array(300).fill({ space: 'own', embedding: [1, 0] }) };
  expect((await call('POST', '/gallery/identify', crowd, greedy)).status).toBe(200);
  const tensors = { inputs: [{ name: 'image', datatype: 'BYTES', shape: [1], data: [portrait.toString('base64')] }] };
  for (const [route, body] of [
    ['/gallery/identify', embedded(1)],
    ['/gallery/identify', portrait],
    ['/pipelines/faces/run', portrait],
    ['/v2/models/faces/infer', tensors],
  ]) {
    const { status, headers, text } = await call('POST', route, body, greedy);
    expect([route, status, Number(headers.get('retry-after')) > 10]).toEqual([route, 429, true]);
    expect(text).toContain('--identify-rate');
  }
  expect((await call('POST', '/pipelines/affine/run', { x: [[1, 2, 3]] }, greedy)).status).toBe(200);
  expect((await call('POST', '/gallery/identify', embedded(1), PAGE)).status).toBe(200);
  for (const _ of [1, 2]) expect((await call('POST', '/gallery/identify', crowd)).status).toBe(200);
});

test('any name survives paths and cursors, from a page too, and none reaches the log or the metrics', async () => {
  const odd = ['.', '..', '../../pipelines', 'AC/DC', '100%', '%2F', '%ED%A0%80', 'a+b c&d=e?#', 'a\\b', 'two\nlines'];
  const names = [...odd, 'a\u2028b', 'Zoë 👩‍👧', 'cut \ud83d', 'photos', '__proto__', 'Hidden Name'];
  for (const [person, name] of names.entries()) await admin.enrol(name, faceOf(person));
  const paged = [];
  for (
    let page = await admin.people({ limit: 1 });
    page[0];
    page = await admin.people({ after: page[0].name, limit: 1 })
  )
    paged.push(page[0].name);
  expect(paged.toSorted()).toEqual(names.toSorted());
  for (const [person, name] of names.entries()) expect((await admin.verify(name, faceOf(person, 1))).name).toBe(name);
  expect(await call('POST', '/gallery/people/Jos%E9', embedded(99))).toMatchObject({ status: 400 });
  expect((await call('PATCH', '/gallery/people/AC%2FDC', { name: 'Hidden Name' })).code).toBe('name-taken');

  const origin = 'https://app.example';
  const preflight = await call('OPTIONS', '/gallery/people/two%0Alines', undefined, {
    token: null,
    headers: { origin },
  });
  expect(preflight.headers.get('access-control-allow-methods')).toMatch(/PATCH,DELETE/);
  const remove = (headers) => call('DELETE', '/gallery/people/two%0Alines', undefined, { headers });
  expect((await remove({ origin: 'https://other.example' })).status).toBe(403);
  const { status, headers } = await remove({ origin, 'x-request-id': 'last' });
  expect([status, headers.get('access-control-allow-origin')]).toEqual([200, origin]);

  expect(await server.logged(({ id }) => id === 'last')).toMatchObject({ method: 'remove', status: 200 });
  const metrics = await fetch(`${server.url}/metrics`, { headers: { authorization: 'Bearer page-secret' } });
  expect(JSON.stringify(server.log) + (await metrics.text()) + server.stderr()).not.toMatch(/Hidden|AC.DC|secret/);
});

test('an import has a limit of its own, and comes back whole in an export', async () => {
  const people = Array.from({ length: 450 }, (_, person) => ({
    name: `Person ${1000 + person}`,
    photos: [{ embedding: [...faceOf(person).embedding] }],
  }));
  const text = JSON.stringify({ format: 'inferloom-gallery', version: 1, space: 'sface', dimensions: 128, people });
  expect(text.length).toBeGreaterThan(1e6);
  const zipped = { headers: { 'content-encoding': 'gzip' } };
  const padded = await call('POST', '/gallery/import', gzipSync(text + ' '.repeat(2e6)), zipped);
  expect(padded).toMatchObject({ status: 413, text: expect.stringContaining('--max-import-mb') });
  expect(await call('POST', '/gallery/import', text.slice(0, 9000))).toMatchObject({
    status: 400,
    code: 'invalid-gallery',
  });
  expect(await admin.people()).toEqual([]);

  expect((await call('POST', '/gallery/import', text)).json).toEqual({ added: 450, refused: [] });
  const { json, headers } = await call('GET', '/gallery/export');
  expect([headers.get('transfer-encoding'), headers.get('cache-control')]).toEqual(['chunked', 'no-store']);
  const rounded = json.people.map(({ name, photos }) => ({
    name,
    photos: [{ embedding: photos[0].embedding.map(Math.fround) }],
  }));
  expect(JSON.stringify(rounded)).toBe(JSON.stringify(people));

  expect((await call('GET', '/gallery/people')).json).toMatchObject({ people: { length: 100 }, next: 'Person 1099' });
  const last = await call('GET', '/gallery/people?after=Person+1447&limit=2');
  expect(last.json).toEqual({ people: [1448, 1449].map((n) => ({ name: `Person ${n}`, photos: 1 })), next: null });
  expect((await admin.people()).length).toBe(450);
  // Over HTTP, that would be a commit each.
  const shared = await openGallery(path('people.db'));
  await Promise.all(people.map(({ name }) => shared.remove(name)));
  await shared.close();
  await expect.poll(() => admin.people(), { timeout: 20_000 }).toEqual([]);
});

test('the OpenAPI document is valid, and real requests and answers fit it', async () => {
  const document = (await call('GET', '/openapi.json')).json;
  expect(await new Validator().validate(document)).toEqual({ valid: true });
  const ajv = new Ajv({ strict: false });
  const fits = ({ content }, value) =>
    ajv.validate({ ...content['application/json'].schema, components: document.components }, value);
  async function check(method, route, body = undefined, photo = '') {
    const { requestBody, responses } = document.paths[route][method.toLowerCase()];
    const { status, json } = await call(method, route.replace('{name}', 'Ada').replace('{photo}', photo), body);
    const verdicts = [status, !body || fits(requestBody, body), fits(responses[200], json), fits(responses[200], {})];
    expect(verdicts, `${method} ${route}`).toEqual([200, true, true, false]);
    return json;
  }
  const sent = (...photos) => ({
    faces: photos.map((n) => ({ space: 'sface', embedding: [...faceOf(1, n).embedding] })),
  });
  const person = '/gallery/people/{name}';
  await check('POST', '/gallery/identify', { image: portrait.toString('base64') });
  await check('POST', person, sent(0, 1, 2));
  for (const route of ['/gallery/identify', '/gallery/search', `${person}/verify`]) await check('POST', route, sent(3));
  const { photos } = await check('GET', `${person}/photos`);
  await check('DELETE', `${person}/photos/{photo}`, undefined, photos[0]);
  await check('POST', `${person}/split`, { photos: [photos[1]], to: 'Bea' });
  const exported = await check('GET', '/gallery/export');
  await check('PATCH', person, { name: 'Bea', merge: true });
  expect(await check('GET', '/gallery/people')).toEqual({ people: [{ name: 'Bea', photos: 2 }], next: null });
  await check('POST', '/gallery/import', exported);
  await check('DELETE', person);
  await check('PUT', '/gallery/calibration', { space: 'sface', centre: 1.5, spread: 0.1 });
});
