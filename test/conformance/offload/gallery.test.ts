import { rmSync } from 'node:fs';
import type { RemoteServer } from 'inferloom';
import { nameFaces, openGallery, serverGallery } from 'inferloom/gallery';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { expectError, faceOf, flagged, lookAlikeOf, namesOf } from '../../../packages/faces/test/support';
import { needs } from '../../support/paths';
import { pathOf, serve, where } from './support';

const start = (...flags) => serve({ where: where() }, '--gallery', pathOf('people.json'), '--token', 'key', ...flags);

let server: RemoteServer;
beforeAll(async () => {
  const gallery = await openGallery(pathOf('people.json'));
  await Promise.all([gallery.enrol('Ada', faceOf(1)), gallery.enrol('Grace', faceOf(2))]);
  await gallery.close();
  server = { url: (await start()).url, token: 'key' };
});

/** Gives the faces of each next frame. Persons 1 to 3 are in view, and bring an embedding in the first three. */
function watch(gallery, space = undefined) {
  async function* frames() {
    for (let frame = 1; ; frame++) {
      const viewOf = (id) => frame <= 3 && { ...faceOf(id, frame, space), quality: { flags: [] } };
      yield { faces: [1, 2, 3].map((id) => ({ id, ...viewOf(id) })) };
    }
  }
  const stream = nameFaces(frames(), gallery);
  return async () => (await stream.next()).value.faces.map(({ match, isPending }) => match?.name ?? (isPending && '…'));
}

const patiently = { timeout: 30_000, interval: 10 };

test("a frame's faces go in one request, and no frame waits for it", async () => {
  const requests = vi.spyOn(globalThis, 'fetch');
  onTestFinished(() => requests.mockRestore());
  const next = watch(serverGallery({ ...server, token: () => 'key' }));
  for (let frame = 0; frame < 5; frame++) expect(await next()).toEqual(['…', '…', '…']);
  await expect.poll(next, patiently).toEqual(['Ada', 'Grace', false]);
  expect(requests.mock.calls.slice(0, 2).map(([, { body }]) => JSON.parse(body).faces.length)).toEqual([3, 9]);
});

test('a refusal ends the stream, and a bad face or option is named before anything is sent', async () => {
  const untilItEnds = (next) => async () => {
    for (;;) await Promise.all([next(), new Promise((resolve) => setTimeout(resolve, 5))]);
  };
  await expectError(untilItEnds(watch(serverGallery({ ...server, token: 'old' }))), 'unauthorised');
  await expectError(untilItEnds(watch(serverGallery(server), 'dlib-resnet')), 'space-mismatch');
  const gallery = serverGallery(server);
  const good = gallery.identify(faceOf(2, 1));
  await expectError(() => gallery.identify({ space: 'sface', embedding: [1] }), 'invalid-input', 'has 1 numbers');
  expect(await good).toMatchObject({ name: 'Grace' });
  for (const options of [undefined, { url: 'localhost:8080' }, { ...server, timeoutMs: 0 }, { ...server, token: 1 }])
    await expectError(() => serverGallery(options), 'invalid-options');
});

test('F5: the faces of one picture compete for a name, and calls that only share a request do not', async () => {
  const requests = vi.spyOn(globalThis, 'fetch');
  onTestFinished(() => requests.mockRestore());
  const gallery = serverGallery(server);
  const answers = await Promise.all([
    gallery.identifyAll([lookAlikeOf(1), faceOf(1, 1), faceOf(2, 1)]),
    gallery.identifyAll([faceOf(3), lookAlikeOf(1)]),
    gallery.identifyAll([flagged(faceOf(1), 'doubtful'), flagged(faceOf(1, 1), 'tiny')]),
    Promise.all([gallery.identify(lookAlikeOf(1)), gallery.identify(faceOf(1))]),
    gallery.identifyAll([]),
  ]);
  expect(answers.map(namesOf)).toEqual([[null, 'Ada', 'Grace'], [null, 'Ada'], [null, 'Ada'], ['Ada', 'Ada'], []]);
  expect(requests).toHaveBeenCalledTimes(1);
});

test("F8, S4: a stream follows the server's gallery, which outlasts its file", async () => {
  const file = pathOf('changing.json');
  const gallery = await openGallery(file);
  onTestFinished(() => gallery.close());
  await gallery.enrol('Ada', faceOf(1));
  const own = await serve({ where: where() }, '--gallery', file);
  const remote = serverGallery({ url: own.url });
  const next = watch(remote);
  await expect.poll(next, patiently).toEqual(['Ada', false, false]);
  await gallery.enrol('Grace', faceOf(2));
  await expect.poll(next, patiently).toEqual(['Ada', 'Grace', false]);
  await gallery.rename('Ada', 'Lovelace');
  await expect.poll(next, patiently).toEqual(['Lovelace', 'Grace', false]);
  await gallery.remove('Grace');
  await expect.poll(next, patiently).toEqual(['Lovelace', false, false]);

  rmSync(file);
  await own.logged(({ event, message }) => event === 'gallery-unreadable' && /changing.json.*gone/.test(message));
  expect(await remote.identify(faceOf(1, 1))).toMatchObject({ name: 'Lovelace' });
  await gallery.enrol('Cy', faceOf(3));
  await expect.poll(next, patiently).toEqual(['Lovelace', false, 'Cy']);
});

test('names come once a server that was out is back', async (context) => {
  needs(context, 'slow');
  const { url, stop } = await start();
  await stop('SIGKILL');
  const gallery = serverGallery({ ...server, url });
  const next = watch(gallery);
  for (let frame = 0; frame < 3; frame++) await next();
  await expectError(() => gallery.identify(faceOf(1)), 'server-unavailable');
  expect(await next()).toEqual(['…', '…', '…']);
  await start('--port', new URL(url).port);
  await expect.poll(next, patiently).toEqual(['Ada', 'Grace', false]);
});
