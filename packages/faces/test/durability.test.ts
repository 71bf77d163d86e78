import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { openGallery } from 'inferloom/gallery';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../../../test/support/paths';
import { rewriteFile } from '../../node/src/gallery/rewrite-file';
import { expectError, faceOf, scratchFolder } from './support';

const folder = scratchFolder();
const newPath = (file = 'people.json') => join(mkdtempSync(join(folder, 'case-')), file);
const FILES = ['people.json', 'people.db'];
const onUnix = test.skipIf(process.platform === 'win32');

function startWriter(args, wrapper = []) {
  const [command, ...rest] = [...wrapper, process.execPath, join(ROOT, 'packages/faces/test/writer.js'), ...args];
  const child = spawn(command, rest);
  onTestFinished(() => void child.kill('SIGKILL'));
  const stored = text(child.stdout).then((lines) => lines.split('\n').filter(Boolean));
  return { child, stored, errors: text(child.stderr), ended: once(child, 'close') };
}

async function namesIn(path) {
  const gallery = await openGallery(path);
  await gallery.close();
  return gallery.people().map(({ name }) => name);
}

test.for(FILES)('three processes write %s at once and lose nothing, and a fourth sees it', async (file) => {
  const path = newPath(file);
  const watcher = await openGallery(path);
  onTestFinished(() => watcher.close());
  let seen = 0;
  watcher.onChange(() => (seen = watcher.people().length));
  const stored = await Promise.all(['a', 'b', 'c'].map((prefix) => startWriter([path, prefix, 15]).stored));
  expect(stored.flat()).toHaveLength(45);
  expect(await namesIn(path)).toEqual(stored.flat().sort());
  await expect.poll(() => seen, { timeout: 20_000 }).toBe(45);
});

test('a process that is killed as it writes loses nobody, and the next writer clears up', async () => {
  const path = newPath();
  const isWriting = () => readdirSync(dirname(path)).some((name) => name.endsWith('.draft'));
  const promised = [];
  for (const prefix of ['a', 'b', 'c']) {
    const { child, stored, ended } = startWriter([path, prefix, 1e6]);
    while (!(await namesIn(path)).includes(`${prefix}3`));
    while (!isWriting()) await setImmediate();
    child.kill('SIGKILL');
    await ended;
    promised.push(...(await stored));
    expect(await namesIn(path)).toEqual(expect.arrayContaining(promised));
    // Ages the dead process's lock, in place of waiting for that.
    if (statSync(`${path}.lock`, { throwIfNoEntry: false })) utimesSync(`${path}.lock`, 0, 0);
  }
  expect(await startWriter([path, 'last', 1]).stored).toEqual(['last0']);
  expect(readdirSync(dirname(path))).toEqual([basename(path)]);
});

test('SQLite lets others in beside a writer that never stops, and loses nobody when that is killed', async () => {
  const path = newPath('people.db');
  const gallery = await openGallery(path);
  onTestFinished(() => gallery.close());
  const promised = [];
  for (const prefix of ['a', 'b']) {
    const { child, stored, ended } = startWriter([path, prefix, 1e6]);
    await expect.poll(() => gallery.people().map(({ name }) => name), { timeout: 20_000 }).toContain(`${prefix}1`);
    expect(await gallery.remove(`${prefix}0`)).toBe(true);
    while (!existsSync(`${path}-journal`)) await setImmediate();
    child.kill('SIGKILL');
    await ended;
    promised.push(...(await stored).slice(1));
    expect(await namesIn(path)).toEqual(expect.arrayContaining(promised));
  }
  await gallery.enrol('Ada', faceOf(1), { force: true });
  expect(await namesIn(path)).toEqual(gallery.people().map(({ name }) => name));
  expect(readdirSync(dirname(path))).toEqual([basename(path)]);
});

test('a writer that stalls and loses its lock starts again from what the other wrote', async () => {
  const path = newPath();
  const append = (word) => Buffer.from(`${statSync(path, { throwIfNoEntry: false }) ? readFileSync(path) : ''}${word}`);
  let turns = 0;
  await rewriteFile(path, async () => {
    const bytes = append('slow');
    if (turns++ > 0) return bytes;
    rmSync(`${path}.lock`, { recursive: true });
    await rewriteFile(path, async () => append('quick '));
    return bytes;
  });
  expect(readFileSync(path, 'utf8')).toBe('quick slow');
});

async function openWithAda(path) {
  const maker = await openGallery(path);
  await Promise.all([maker.enrol('Ada', faceOf(1)), maker.close()]);
  const gallery = await openGallery(path);
  onTestFinished(() => gallery.close());
  return { gallery, error: new Promise((resolve) => gallery.onError(resolve)) };
}

test.for([
  ['deleted', (path) => rmSync(path)],
  ['emptied', (path) => writeFileSync(path, '')],
])('S4: a file that is %s keeps its people, and the next change stores them again', async ([, lose]) => {
  const path = newPath();
  const { gallery, error } = await openWithAda(path);
  lose(path);
  expect(await error).toMatchObject({ code: 'storage-failed', message: expect.stringContaining(path) });
  expect(gallery.identify(faceOf(1, 1)).name).toBe('Ada');
  await gallery.enrol('Bob', faceOf(2));
  expect(await namesIn(path)).toEqual(['Ada', 'Bob']);
});

test('S4: while its folder is away, a gallery names people and writes no file in its place', async () => {
  const path = newPath();
  const { gallery, error } = await openWithAda(path);
  renameSync(dirname(path), `${dirname(path)}-away`);
  await error;
  await expectError(() => gallery.enrol('Bob', faceOf(2)), 'storage-failed', 'not mounted');
  expect([gallery.identify(faceOf(1, 1)).name, existsSync(dirname(path))]).toEqual(['Ada', false]);
  renameSync(`${dirname(path)}-away`, dirname(path));
  await gallery.enrol('Bob', faceOf(2));
  expect(await namesIn(path)).toEqual(['Ada', 'Bob']);
});

onUnix.for([
  ['people.json', 20],
  ['people.db', 80],
])('a write to %s that runs out of room fails clearly, and keeps everyone before it', async ([file, blocks]) => {
  const path = newPath(file);
  // The kernel cuts a write short at this limit, just as it does on a full disk.
  const { stored, errors } = startWriter([path, 'p', 100], ['sh', '-c', `ulimit -f ${blocks} && exec "$@"`, 'sh']);
  const names = await stored;
  expect(names.length).toBeGreaterThan(2);
  expect(await namesIn(path)).toEqual(names.toSorted());
  expect(await errors).toMatch(new RegExp(`^storage-failed ${names.length} .*${file}`));
  expect(readdirSync(dirname(path))).toEqual([basename(path)]);
});

onUnix('SQLite names people from a read-only file or folder, and says why it cannot write or read', async () => {
  const path = newPath('people.db');
  const maker = await openGallery(path);
  await Promise.all([maker.enrol('Ada', faceOf(1)), maker.close()]);
  chmodSync(folder, 0o755);
  async function withModes(fileMode, folderMode, work) {
    // A file of its own, since SQLite may reuse a descriptor that it has for another connection.
    const copy = newPath('people.db');
    copyFileSync(path, copy);
    chmodSync(copy, fileMode);
    chmodSync(dirname(copy), folderMode);
    const user = process.geteuid();
    // Modes do not bind root.
    process.seteuid(user || 65_534);
    await work(copy).finally(() => {
      process.seteuid(user);
      chmodSync(dirname(copy), 0o700);
    });
  }
  async function onlyReads(copy) {
    const gallery = await openGallery(copy);
    await expectError(() => gallery.remove('Ada'), 'storage-failed', copy, 'permissions');
    expect(gallery.identify(faceOf(1, 1)).name).toBe('Ada');
    await gallery.close();
  }
  await withModes(0o444, 0o777, onlyReads);
  await withModes(0o666, 0o555, onlyReads);
  await withModes(0, 0o777, (copy) => expectError(() => openGallery(copy), 'storage-failed', copy, 'permissions'));
});

onUnix('a new file is private, and a write keeps its later mode and a link to it', async () => {
  const [path, link] = [newPath(), newPath()];
  await startWriter([path, 'p', 1]).ended;
  expect(statSync(path).mode & 0o777).toBe(0o600);
  chmodSync(path, 0o640);
  symlinkSync(path, link);
  const gallery = await openGallery(link);
  await Promise.all([gallery.enrol('Ada', faceOf(1)), gallery.close()]);
  expect([statSync(path).mode & 0o777, lstatSync(link).isSymbolicLink()]).toEqual([0o640, true]);
  expect(await namesIn(path)).toEqual(['Ada', 'p0']);
});
