import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openGallery } from 'inferloom/gallery';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cosine } from '../../../test/conformance/helpers.js';
import { expectError, faceOf, scratchFolder } from './support';

const folder = scratchFolder();
const newPath = () => join(folder, `${randomUUID()}.json`);
const THUMBNAIL = 'data:image/png;base64,AAAA';

async function open(path = newPath(), options = {}) {
  const gallery = await openGallery(path, options);
  onTestFinished(() => gallery.close());
  return gallery;
}

test('people are enrolled, identified, verified, renamed and removed, and outlast the gallery object', async () => {
  const path = newPath();
  const gallery = await open(path);
  const listener = vi.fn();
  const stop = gallery.onChange(listener);
  await gallery.enrol('Ada', [faceOf(1), faceOf(1, 1)], { thumbnail: THUMBNAIL });
  expect(gallery.identify(faceOf(2))).toBeNull();
  await gallery.enrol('Bob', faceOf(2));
  await gallery.enrol('Ada', faceOf(1, 1));
  expect(listener).toHaveBeenCalledTimes(2);
  stop();

  const probe = faceOf(1, 2);
  const similarity = Math.max(...[0, 1].map((photo) => cosine(faceOf(1, photo).embedding, probe.embedding)));
  expect(gallery.identify(probe)).toEqual({ name: 'Ada', similarity: expect.closeTo(similarity, 6) });
  expect(gallery.verify('Ada', probe)).toEqual(gallery.identify(probe));
  expect(gallery.verify('Bob', probe)).toBeNull();
  await expectError(() => gallery.verify('Eve', probe), 'unknown-person', 'Eve');
  await expectError(() => gallery.rename('Ada', 'Bob'), 'name-taken', 'Bob');

  await gallery.rename('Ada', 'Lovelace');
  expect([await gallery.remove('Bob'), await gallery.remove('Bob')]).toEqual([true, false]);
  expect(listener).toHaveBeenCalledTimes(2);
  expect(readFileSync(path, 'utf8')).not.toContain('Bob');
  for (const each of [gallery, await open(path)]) {
    expect(each.people()).toEqual([{ name: 'Lovelace', photos: 2, thumbnail: THUMBNAIL }]);
    expect([each.space, each.identify(probe).name, each.identify(faceOf(2))]).toEqual(['sface', 'Lovelace', null]);
  }
  await gallery.close();
  await expectError(() => gallery.enrol('Bob', faceOf(2)), 'disposed');
});

test('P15: no face is an error, and an empty gallery knows nobody', async () => {
  const gallery = await open();
  for (const none of [[], undefined]) await expectError(() => gallery.enrol('Ada', none), 'no-face', 'no face');
  expect([gallery.identify(faceOf(1)), gallery.people(), gallery.space]).toEqual([null, [], undefined]);
});

test('a refused enrolment changes nothing, and does not fail those that are stored with it', async () => {
  const gallery = await open();
  const poor = { ...faceOf(2, 1), quality: { flags: ['tiny', 'turned'] } };
  await Promise.all([
    gallery.enrol('Ada', faceOf(1)),
    expectError(() => gallery.enrol('Bob', faceOf(2, 0, 'dlib-resnet')), 'space-mismatch', 'dlib-resnet', 'sface'),
    expectError(() => gallery.enrol('Bob', [faceOf(2), poor]), 'poor-face', 'Face 2 of 2 is tiny and turned'),
    expectError(() => gallery.enrol('Bob', faceOf(2), { thumbnail: 'a.png' }), 'invalid-input', 'data URL'),
    ...[' ', 7, 'x'.repeat(257)].map((name) => expectError(() => gallery.enrol(name, faceOf(2)), 'invalid-input')),
    gallery.enrol('Cy', faceOf(3)),
  ]);
  expect(gallery.people().map(({ name }) => name)).toEqual(['Ada', 'Cy']);
  await expectError(() => gallery.identify(faceOf(1, 0, 'dlib-resnet')), 'space-mismatch');
  await Promise.all([gallery.remove('Ada'), gallery.remove('Cy'), gallery.enrol('Bob', faceOf(2, 0, 'dlib-resnet'))]);
  expect(gallery.identify(faceOf(2, 0, 'dlib-resnet'))).toEqual({ name: 'Bob', similarity: 1 });
});

test('names stay text, and the two Unicode forms of one are the same person', async () => {
  const path = newPath();
  const names = ['__proto__', 'constructor', '007', 'a\n"b\u001b\0c', '李雷', '\ud800', 'Zoë Ng'];
  const gallery = await open(path);
  await Promise.all(names.map((name, i) => gallery.enrol(name, faceOf(i))));
  await gallery.enrol(' Zoë\u00a0Ng'.normalize('NFD'), faceOf(6, 1));
  const again = await open(path);
  expect(names.map((_, i) => again.identify(faceOf(i, 2)).name)).toEqual(names);
  expect(again.people()).toHaveLength(names.length);
});

test('an unknown space enrols, and identifies once it has a threshold or a stored calibration', async () => {
  const path = newPath();
  const [gallery, probe] = [await open(path), faceOf(1, 1, 'own')];
  await gallery.enrol('Ada', faceOf(1, 0, 'own'));
  await expectError(() => gallery.identify(probe), 'uncalibrated', '"own"');
  expect((await open(path, { threshold: 0.5 })).identify(probe).name).toBe('Ada');
  await expectError(() => gallery.setCalibration({ space: 'sface', centre: 1.5, spread: 0.1 }), 'space-mismatch');
  await gallery.setCalibration({ space: 'own', centre: 1.5, spread: 0.1 });
  // Tables give 3.0902 for the normal deviate of one in a thousand.
  expect((await open(path)).threshold).toBeCloseTo(Math.cos(1.5 - 0.30902), 3);
});

test('P23: JSON keeps every score, and an import refuses each bad entry with its reason', async () => {
  const [source, target] = [await open(), await open()];
  await Promise.all(Array.from({ length: 20 }, (_, i) => source.enrol(`p${i}`, faceOf(i))));
  const data = JSON.parse(JSON.stringify(source.export()));
  expect(Float32Array.from(data.people[0].photos[0].embedding)).toEqual(faceOf(0).embedding);
  const { embedding } = faceOf(30);
  const bad = [JSON.parse(JSON.stringify(embedding)), [1, 2, 3], [...embedding].with(5, Number.NaN)];
  const photos = [...bad, embedding.map(() => 0), embedding].map((each) => ({ embedding: each }));
  const foreign = { name: 'foreign', photos: [{ embedding, space: 'dlib-resnet' }] };
  data.people.push({ name: 'mixed', photos }, null, { name: 'none', photos: [] }, foreign);

  const { added, refused } = await target.import(data);
  expect(added).toBe(21);
  expect(refused).toMatchObject([
    { person: 20, name: 'mixed', photo: 0, reason: expect.stringContaining('JSON.stringify') },
    { photo: 1, reason: expect.stringContaining('3 numbers, not 128') },
    { photo: 2, reason: expect.stringContaining('NaN at index 5') },
    { photo: 3, reason: expect.stringContaining('zeros') },
    { person: 21, reason: expect.stringContaining('name') },
    { person: 22, name: 'none', reason: expect.stringContaining('no photos') },
    { person: 23, photo: 0, reason: expect.stringContaining('dlib-resnet') },
  ]);
  for (let i = 0; i < 20; i++) expect(target.identify(faceOf(i, 1))).toEqual(source.identify(faceOf(i, 1)));

  const before = target.export();
  expect((await target.import(`\ufeff${JSON.stringify(before)}`)).added).toBe(0);
  await expectError(() => target.import({ ...data, space: 'dlib-resnet' }), 'space-mismatch', 'dlib-resnet');
  await expectError(() => target.import({ ...data, version: 2 }), 'invalid-gallery', 'version is 2');
  const mostlyBad = { ...data, people: [{ name: 'new', photos }, ...Array(100_001).fill(null)] };
  await expectError(() => target.import(mostlyBad), 'invalid-gallery', 'over 100000 bad entries, from people[0]');
  for (const junk of [null, {}, [1], '{"format":']) await expectError(() => target.import(junk), 'invalid-gallery');
  expect(target.export()).toEqual(before);
});

test("face-api.js's descriptors are imported from each of its forms, into dlib's space alone", async () => {
  const labelled = { label: 'Ada', descriptors: [[...faceOf(1).embedding]] };
  const forms = [
    labelled,
    [labelled],
    { distanceThreshold: 0.6, labeledDescriptors: [labelled] },
    [{ _label: 'Ada', _descriptors: [faceOf(1).embedding] }],
  ];
  for (const form of forms) {
    const gallery = await open();
    expect(await gallery.import(form)).toEqual({ added: 1, refused: [] });
    expect(gallery.identify(faceOf(1, 1, 'dlib-resnet')).name).toBe('Ada');
  }
  const other = await open();
  await other.enrol('Bob', faceOf(2));
  await expectError(() => other.import(labelled), 'space-mismatch');
});

test('a file that is not a sound gallery is refused, and never written over', async () => {
  const path = newPath();
  const gallery = await open(path);
  await gallery.enrol('Zoë', faceOf(1));
  const good = readFileSync(path, 'utf8');
  for (const [content, part] of [
    [good.slice(0, 500), 'not JSON'],
    [good.replace('"version":1', '"version":2'), 'version is 2'],
    [good.replace('"embedding":[', '"embedding":[1,'), 'people[0].photos[0] ("Zoë")'],
    [Buffer.from(good, 'latin1'), 'UTF-8'],
    ['{"name":"my-app"}', 'format'],
  ]) {
    writeFileSync(path, content);
    await expectError(() => openGallery(path), 'invalid-gallery', path, part);
    await expectError(() => gallery.enrol('Bob', faceOf(2)), 'invalid-gallery');
    expect(readFileSync(path)).toEqual(Buffer.from(content));
  }
  await expectError(() => openGallery(folder), 'storage-failed', 'folder');
});
