// The stores' conformance suite, bad requests, slow clients and failing stores, on a server in this process.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InferloomError, Matcher, nameFaces, openGallery, serverGallery } from 'inferloom/gallery';
import { createServer } from 'inferloom/server';
import { runtime } from 'inferloom/server/node';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CASES } from '../../../packages/faces/test/conformance';
import { expectError, faceOf, flagged, scratchFolder } from '../../../packages/faces/test/support';
import { mount } from './people-support';
import { eventually } from './support';

const folder = scratchFolder();
const ADA = { faces: [faceOf(1)] };

async function withAda() {
  const gallery = await openGallery(join(folder, `${randomUUID()}.json`));
  onTestFinished(() => gallery.close());
  await gallery.enrol('Ada', faceOf(1));
  return gallery;
}

test.for(Object.keys(CASES))('serverGallery: %s', async (title) => {
  const gallery = await openGallery(join(folder, `${randomUUID()}.json`));
  onTestFinished(() => gallery.close());
  const { url } = await mount(gallery);
  await CASES[title]({ expect, open: () => serverGallery({ url, token: 'admin-secret' }) });
});

test('each refusal has its status and code, and changes nothing', async () => {
  const gallery = await withAda();
  await gallery.enrol('Bea', faceOf(2));
  const before = gallery.export();
  const { call } = await mount(gallery);
  for (const [method, route, body, status, code] of [
    ['POST', 'people/Cy', '', 400, 'invalid-input'],
    ['POST', 'people/Cy', { faces: [] }, 400, 'no-face'],
    ['POST', 'people/Cy', flagged(faceOf(3), 'tiny'), 400, 'poor-face'],
    ['POST', 'people/Cy', ADA, 409, 'face-taken'],
    ['POST', 'people/Cy?force=false', ADA, 409, 'face-taken'],
    ['POST', 'people/Cy?force=no', ADA, 400, 'invalid-input'],
    ['POST', 'people/Cy', faceOf(3, 0, 'dlib-resnet'), 409, 'space-mismatch'],
    ['POST', 'people/Cy', { ...faceOf(3), thumbnail: 'portrait.png' }, 400, 'invalid-input'],
    ['POST', 'people/Cy', 'a photo, with no pipeline for it', 404, 'not-found'],
    ['POST', 'people/%20', faceOf(3), 400, 'invalid-input'],
    ['PATCH', 'people/Ada', { name: 'Bea' }, 409, 'name-taken'],
    ['PATCH', 'people/Ada', { nmae: 'Cy' }, 400, 'invalid-input'],
    ['PATCH', 'people/Ada', { name: 'Cy', merge: true }, 404, 'unknown-person'],
    ['DELETE', 'people/Cy', undefined, 404, 'unknown-person'],
    ['DELETE', 'people/Ada?photo=1', undefined, 400, 'invalid-input'],
    ['POST', 'people/Ada/split', { photos: ['none'], to: 'Cy' }, 400, 'invalid-input'],
    ['GET', 'people?cursor=Ada', undefined, 400, 'invalid-input'],
    ['GET', 'people?limit=1001', undefined, 400, 'invalid-input'],
    ['POST', 'search', { faces: [faceOf(1), faceOf(2)] }, 400, 'invalid-input'],
    ['PUT', 'calibration', { space: 'sface' }, 400, 'invalid-options'],
    ['POST', 'import', { people: [] }, 400, 'invalid-gallery'],
  ])
    expect(await call(method, `/gallery/${route}`, body), `${method} ${route}`).toMatchObject({ status, code });
  const remote = serverGallery({ url: (await mount(gallery)).url, token: 'admin-secret' });
  for (const id of ['', '.', '..']) expect(await remote.removePhoto('Ada', id)).toBe(false);
  expect(gallery.export()).toEqual(before);
});

test('with no tokens at all, anyone may identify and nobody may list', async () => {
  const { call } = await mount(await withAda(), { adminTokens: undefined, identifyRate: 0.01 });
  for (const token of [null, 'admin-secret'])
    expect((await call('GET', '/gallery/people', undefined, { token })).status).toBe(403);
  expect((await call('POST', '/gallery/identify', ADA, { token: null })).json.matches[0].name).toBe('Ada');
  expect(await call('POST', '/gallery/identify', ADA, { token: 'new' })).toMatchObject({
    status: 429,
    code: 'overloaded',
  });
  for (const options of [{ tokens: ['same'], adminTokens: ['same'] }, { adminTokens: [''] }, { identifyRate: -1 }])
    await expectError(() => createServer({ runtime, pipelines: [], ...options }), 'invalid-options');
});

test('calls that are made together succeed or fail as they would alone, however many they are', async () => {
  const remote = serverGallery({ url: (await mount(await withAda())).url, token: 'admin-secret' });
  const many = Promise.all(Array(1100).fill(faceOf(1, 1)).map(remote.identify));
  await expectError(() => remote.identify(faceOf(1, 1, 'dlib-resnet')), 'space-mismatch');
  expect((await many).map(({ name }) => name)).toEqual(Array(1100).fill('Ada'));
});

test('a matcher still identifies, and has no people to manage', async () => {
  const { call } = await mount(new Matcher({ space: 'sface' }, [{ id: 1, name: 'Ada', ...faceOf(1) }]));
  expect((await call('POST', '/gallery/identify', ADA)).json.matches[0].name).toBe('Ada');
  expect(await call('GET', '/gallery/people')).toMatchObject({ status: 404, code: 'not-found' });
  expect(Object.keys((await call('GET', '/openapi.json')).json.paths)).toEqual(['/pipelines', '/gallery/identify']);
});

test("a store's failure is a 503, whose reason only the log has", async () => {
  const [gallery, records] = [await withAda(), []];
  const { call } = await mount(gallery, { onRequest: (record) => records.push(record) });
  const error = new InferloomError('storage-failed', { reason: 'The disk /private is full.', remedy: 'Free it.' });
  for (const member of ['identifyAll', 'remove', 'import']) vi.spyOn(gallery, member).mockRejectedValue(error);
  vi.spyOn(gallery, 'exportJson').mockReturnValue({
    [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(error) }),
  });
  for (const [method, route, body] of [
    ['POST', 'identify', ADA],
    ['DELETE', 'people/Ada'],
    ['POST', 'import', {}],
    ['GET', 'export'],
  ]) {
    const { status, code, headers, text } = await call(method, `/gallery/${route}`, body);
    expect([status, code, headers.get('retry-after'), text.includes('private')]).toEqual([
      503,
      'server-unavailable',
      '1',
      false,
    ]);
    expect(records.at(-1).reason).toContain('/private');
  }
});

test('an export that fails midway is not taken for the whole, and one that is dropped frees the store', async () => {
  const gallery = await withAda();
  const { url } = await mount(gallery);
  const remote = serverGallery({ url, token: 'admin-secret' });
  let [fail, isFreed] = [undefined, false];
  const exportJson = vi.spyOn(gallery, 'exportJson').mockImplementation(async function* () {
    yield '{"people":[';
    await new Promise((_, reject) => (fail = reject));
  });
  const printed = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => printed.mockRestore());
  const readAll = async () => {
    for await (const _ of remote.exportJson()) fail(new Error('The database has gone.'));
  };
  await expectError(readAll, 'server-unavailable');

  exportJson.mockImplementation(async function* () {
    try {
      for (;;) yield ' '.repeat(65_536);
    } finally {
      isFreed = true;
    }
  });
  for await (const _ of remote.exportJson()) break;
  await eventually(() => expect(isFreed).toBe(true));
});

test("an import's timeout counts only the waits for its client", async () => {
  const gallery = await withAda();
  const { url, app, call } = await mount(gallery);
  const text = JSON.stringify({ ...gallery.export(), people: [{ ...gallery.export().people[0], name: 'Bea' }] });
  const stalled = new ReadableStream({ start: (body) => body.enqueue(Buffer.from(text.slice(0, 99))) });
  expect((await call('POST', '/gallery/import', stalled, { headers: { 'x-timeout-ms': '50' } })).status).toBe(504);

  const remote = serverGallery({ url, token: 'admin-secret' });
  async function* broken() {
    yield text;
    throw new RangeError('The source failed.');
  }
  await expect(remote.import(broken())).rejects.toThrow(RangeError);
  expect(gallery.people().length).toBe(1);
  const original = gallery.import.bind(gallery);
  vi.spyOn(gallery, 'import').mockImplementation((data) => sleep(50).then(() => original(data)));
  // With no socket between, the body is never late.
  const headers = { authorization: 'Bearer admin-secret', 'x-timeout-ms': '10' };
  const slowStore = await app.request('/gallery/import', { method: 'POST', body: text, headers });
  expect(await slowStore.json()).toEqual({ added: 1, refused: [] });
});

test('nameFaces waits as long as a 429 asks, and keeps its names', async () => {
  const statuses = [];
  const { url } = await mount(await withAda(), {
    identifyRate: 0.01,
    onRequest: ({ status }) => statuses.push(status),
  });
  const remote = serverGallery({ url });
  const identify = vi.spyOn(remote, 'identify');
  async function* frames() {
    for (yield { faces: [{ id: 1, ...flagged(faceOf(1, 1)) }] }; ; ) yield { faces: [{ id: 1 }] };
  }
  const stream = nameFaces(frames(), remote, { agree: 1 });
  const nextName = async () => (await stream.next()).value.faces[0].match?.name;
  await eventually(async () => expect([await nextName(), statuses]).toEqual(['Ada', [200, 429]]));
  await identify.mock.results[1].value.catch(() => sleep(0));
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, 'now');
  onTestFinished(() => clock.mockRestore());
  for (const [laterMs, calls] of [
    [5000, 2],
    [101_000, 3],
  ]) {
    clock.mockImplementation(() => now() + laterMs);
    expect([await nextName(), identify.mock.calls.length]).toEqual(['Ada', calls]);
  }
});
