import { execFileSync } from 'node:child_process';
import {
  copyFileSync,
  createReadStream,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { openGallery, photoId } from 'inferloom/gallery';
import Database from 'libsql';
import { describe, expect, onTestFinished, test } from 'vitest';
import { CLI, ROOT } from '../../../test/support/paths';
import { CASES } from './conformance';
import { expectError, faceOf, namesOf, scratchFolder } from './support';

const folder = scratchFolder();
const newPath = (name = 'people.db') => join(mkdtempSync(join(folder, 'case-')), name);

async function open(path) {
  const gallery = await openGallery(path);
  onTestFinished(() => gallery.close());
  return gallery;
}

describe.for(['people.json', 'people.db'])('%s', (name) => {
  test.for(Object.keys(CASES))('%s', async (title) => {
    const path = newPath(name);
    await CASES[title]({ expect, open: () => open(path) });
  });
});

const bytesOf = ({ embedding }) => Buffer.from(embedding.buffer).subarray(0, 64);

test('a removed person or photo leaves no byte in SQLite, whose one file is the whole gallery', async () => {
  const path = newPath();
  const gallery = await open(path);
  await gallery.enrol('Lovelace', faceOf(1), { thumbnail: `data:image/png;base64,${'QUJD'.repeat(5000)}` });
  await gallery.enrol('Bob', [faceOf(2), faceOf(2, 1)]);
  const isHeld = () =>
    ['Lovelace', 'QUJDQUJD', ...[faceOf(1), faceOf(2), faceOf(2, 1)].map(bytesOf)].map((each) =>
      readFileSync(path).includes(each),
    );
  expect(isHeld()).toEqual([true, true, true, true, true]);
  await Promise.all([gallery.remove('Lovelace'), gallery.removePhoto('Bob', photoId(faceOf(2)))]);
  expect([isHeld(), readdirSync(dirname(path))]).toEqual([[false, false, false, false, true], ['people.db']]);
});

test("in another program's file with a write-ahead log, changes are seen and removals leave no byte", async () => {
  const path = newPath();
  const other = new Database(path);
  other.exec('pragma journal_mode = wal; create table visits (day)');
  const [gallery, replica] = [await open(path), await open(path)];
  // While this reads, the change stays in the log and the file itself is untouched.
  other.exec('begin; select * from visits');
  await gallery.enrol('Lovelace', faceOf(1));
  await expect.poll(() => namesOf(replica.people()), { timeout: 20_000 }).toEqual(['Lovelace']);
  other.exec('commit');
  await replica.close();
  await gallery.remove('Lovelace');
  expect([path, `${path}-wal`].filter((file) => readFileSync(file).includes('Lovelace'))).toEqual([]);
});

test('after any edits by two writers, SQLite holds what a plain list does', async () => {
  const name = fc.constantFrom('a', 'b', 'c', 'd');
  const kinds = fc.constantFrom('enrol', 'enrol', 'rename', 'merge', 'split', 'removePhoto', 'remove');
  const steps = fc.array(fc.tuple(fc.nat(1), kinds, name, name, fc.nat(2)), { maxLength: 25, size: 'max' });
  const agrees = async (steps) => {
    const path = newPath();
    const galleries = [await open(path), await open(path)];
    let rows = [];
    for (const [writer, kind, from, to, photo] of steps) {
      const face = faceOf(photo);
      const given = { enrol: [face, { force: true }], split: [[face], to], removePhoto: [face] }[kind] ?? [to];
      const has = (name) => rows.some((row) => row[0] === name);
      const isTouched = (row) => row[0] === from && (!['split', 'removePhoto'].includes(kind) || +row[1] === photo);
      const isRefused = (kind === 'rename' && has(to)) || (kind === 'merge' && !has(to));
      if (kind === 'enrol') rows.push(from + photo);
      else if (kind.startsWith('remove')) rows = rows.filter((row) => !isTouched(row));
      else if (!isRefused) rows = rows.map((row) => (isTouched(row) ? to + row[1] : row));
      await galleries[writer][kind](from, ...given).catch((error) => expect(error.code).not.toBe('storage-failed'));
    }
    const ids = [0, 1, 2].map((photo) => photoId(faceOf(photo)));
    for (const gallery of [...galleries, await open(path)]) {
      // A write takes in the other's changes first.
      await gallery.remove('nobody');
      const held = gallery.people().flatMap(({ name }) => gallery.photos(name).map((id) => name + ids.indexOf(id)));
      expect(held.sort()).toEqual([...new Set(rows)].sort());
      const owners = gallery.search(faceOf(0)).filter(({ similarity }) => similarity === 1);
      expect(namesOf(owners).sort()).toEqual(held.filter((row) => row[1] === '0').map((row) => row[0]));
    }
  };
  await fc.assert(fc.asyncProperty(steps, agrees), { seed: 1, numRuns: 12 });
});

test('S4: SQLite keeps naming people while its file is gone, and follows a backup that takes its place', async () => {
  const [path, backup] = [newPath(), newPath()];
  const gallery = await open(path);
  await gallery.enrol('Ada', faceOf(1));
  copyFileSync(path, backup);
  await gallery.enrol('Bob', faceOf(2));
  rmSync(path);
  await expectError(() => gallery.enrol('Cy', faceOf(3)), 'storage-failed', path, 'gone');
  expect(gallery.identify(faceOf(2)).name).toBe('Bob');
  const other = await open(backup);
  await Promise.all([other.enrol('Di', faceOf(4)), other.close()]);
  renameSync(backup, path);
  await expect.poll(() => namesOf(gallery.people())).toEqual(['Ada', 'Di']);
});

test('a newer schema or a damaged database is refused, and JSON named .db stays JSON', async () => {
  const path = newPath();
  await (await open(path)).enrol('Ada', faceOf(1));
  const [newer, cut, json] = [newPath(), newPath(), newPath()];
  copyFileSync(path, newer);
  new Database(newer).exec('update inferloom_gallery set version = 2');
  await expectError(() => openGallery(newer), 'invalid-gallery', 'version 2', 'Update');
  for (const bytes of ['substr(embedding, 5)', 'zeroblob(512)', `x'${'ff'.repeat(512)}'`]) {
    const spoilt = newPath();
    copyFileSync(path, spoilt);
    new Database(spoilt).exec(`update inferloom_photos set embedding = ${bytes}`);
    await expectError(() => openGallery(spoilt), 'invalid-gallery', '"Ada"', 'backup');
  }
  writeFileSync(cut, readFileSync(path).subarray(0, 9000));
  await expectError(() => openGallery(cut), 'storage-failed', cut, 'backup');
  writeFileSync(json, JSON.stringify((await open(path)).export()));
  await (await open(json)).enrol('Bob', faceOf(2));
  expect(namesOf(JSON.parse(readFileSync(json, 'utf8')).people)).toEqual(['Ada', 'Bob']);
});

test('a stream is imported however it is cut, and is refused whole if it is not JSON', async () => {
  const [source, target, file] = [await open(newPath()), await open(newPath()), newPath('export.json')];
  await source.enrol('Zoë 🙂', faceOf(1));
  const { people, ...header } = source.export();
  const text = JSON.stringify({ people, ...header }, null, 1);
  const importOf = (content, highWaterMark = 7) => {
    writeFileSync(file, content);
    return target.import(createReadStream(file, { highWaterMark }));
  };
  for (const bad of [
    '',
    text.slice(0, -1),
    `${text}{}`,
    '['.repeat(1e6),
    Buffer.from(text, 'latin1'),
    Buffer.from(text, 'utf16le'),
  ])
    await expectError(() => importOf(bad, 4096), 'invalid-gallery');
  expect(await importOf(`\ufeff${text}\r\n`)).toEqual({ added: 1, refused: [] });
  expect(target.export()).toEqual(source.export());
});

test('a stream keeps every character of a name, as text or as bytes, also where streams are not iterable', async () => {
  const names = ['ab', 'a\ufeffb', 'cut \ud83d', '🙂'];
  const people = names.map((name, person) => ({ name, photos: [{ embedding: [person + 1] }] }));
  const text = JSON.stringify({ format: 'inferloom-gallery', version: 1, space: 'own', dimensions: 1, people });
  for (const chunks of [text.split(''), Array.from(Buffer.from(`\ufeff${text}`), (byte) => Uint8Array.of(byte))]) {
    const gallery = await open(newPath());
    await gallery.import(Object.assign(ReadableStream.from(chunks), { [Symbol.asyncIterator]: undefined }));
    expect(namesOf(gallery.people())).toEqual(names);
  }
});

const copy = (...args) =>
  execFileSync(process.execPath, [CLI, 'gallery', 'copy', ...args], { stdio: 'pipe' }).toString();

test('the command copies a released gallery to SQLite and back, and does not mix it into another unasked', async () => {
  const released = join(ROOT, 'test/conformance/released/files/gallery.json');
  const [database, back] = [newPath(), newPath('back.json')];
  expect(copy(released, database)).toMatch(/^Copied \d+ photos of \d+ people/);
  copy(database, back);
  expect(JSON.parse(readFileSync(back, 'utf8'))).toEqual(JSON.parse(readFileSync(released, 'utf8')));
  expect(() => copy(released, database)).toThrow('--merge');
  expect(() => copy(`${released}x`, newPath())).toThrow('gallery.jsonx');
});

test('a copy of a gallery with nobody in it has a file too', async () => {
  const [empty, database, back] = [newPath('empty.json'), newPath(), newPath('back.json')];
  writeFileSync(empty, '');
  copy(empty, database);
  copy(database, back);
  expect(JSON.parse(readFileSync(back, 'utf8'))).toEqual({ format: 'inferloom-gallery', version: 1, people: [] });
});
