import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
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
const newPath = () => join(mkdtempSync(join(folder, 'case-')), 'people.json');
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

test('three processes write at once and lose nothing, and a fourth sees it', async () => {
  const path = newPath();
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

onUnix('a write that runs out of room fails clearly, and keeps everyone before it', async () => {
  const path = newPath();
  // The kernel cuts a write short at this limit, just as it does on a full disk.
  const { stored, errors } = startWriter([path, 'p', 100], ['sh', '-c', 'ulimit -f 20 && exec "$@"', 'sh']);
  const names = await stored;
  expect(names.length).toBeGreaterThan(2);
  expect(await namesIn(path)).toEqual(names.toSorted());
  expect(await errors).toMatch(new RegExp(`^storage-failed ${names.length} .*people.json`));
  expect(readdirSync(dirname(path))).toEqual([basename(path)]);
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
