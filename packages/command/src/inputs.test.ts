import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, test, vi } from 'vitest';
import { bindInputs } from './bind-inputs';
import { listInputs } from './list-inputs';

const folder = mkdtempSync(join(tmpdir(), 'inferloom-inputs-'));
afterAll(() => rmSync(folder, { recursive: true }));

function write(name, content = '') {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

test('a folder gives its pictures in natural order, without hidden files or drawings', async () => {
  for (const name of ['10.jpg', '2.JPG', 'in/a.heic', '._2.JPG', 'notes.txt', 'drawn/2.JPG']) write(`p [1]/${name}`);
  const files = await listInputs([join(folder, 'p [1]')], true, [join(folder, 'p [1]/drawn')]);
  expect(files.map(({ name }) => name)).toEqual(['2.JPG', '10.jpg', 'in/a.heic']);
  expect(await listInputs([join(folder, 'p [1]')], false)).toMatchObject([{ error: { code: 'file-error' } }]);
});

test('M17: each photo of a folder is listed or reported, and thumbnails and bins are left out', async (context) => {
  context.skip(process.platform !== 'linux', 'Other systems refuse such names');
  const photos = ['a.JPE', 'b.mpo', 'new\nline.jpg', 'two\nlines/c.jpg'];
  const clutter = ['@eaDir/a.JPE/SYNOPHOTO_THUMB_M.jpg', '#recycle/d.jpg', '$RECYCLE.BIN/e.jpg', 'Thumbs.db'];
  for (const name of [...photos, ...clutter, 'f.NEF', 'notes.txt']) write(`nas/${name}`);
  const nas = dirname(write('nas/download', Buffer.from('ffd8ffe000104a464946', 'hex')));
  const inLatin1 = (name) => Buffer.concat([Buffer.from(`${nas}/`), Buffer.from(name, 'latin1')]);
  writeFileSync(inLatin1('café.jpg'), '');
  mkdirSync(inLatin1('Zoë'));
  symlinkSync('unmounted', join(nas, 'gone'));
  symlinkSync('.', join(nas, 'loop'));
  symlinkSync(dirname(write('elsewhere/g.jpg')), join(nas, 'linked'));
  const stderr = vi.spyOn(console, 'error').mockImplementation(() => {});
  context.onTestFinished(() => stderr.mockRestore());

  const files = await listInputs([nas], true);
  expect(Object.fromEntries(files.map(({ name, error }) => [name, error?.reason ?? 'listed']))).toEqual({
    ...Object.fromEntries([...photos, 'download', 'linked/g.jpg'].map((name) => [name, 'listed'])),
    'caf\uFFFD.jpg': 'The name is not in UTF-8.',
    'Zo\uFFFD': 'The name is not in UTF-8.',
    'f.NEF': expect.stringContaining('raw photo'),
    gone: expect.stringContaining('does not exist'),
  });
  expect(stderr.mock.calls).toEqual([[expect.stringContaining('leaves out 1 file: "notes.txt"')]]);
});

test('a file is the one picture that is needed, and flags fill the rest', async () => {
  const kinds = { image: 'image', 'mask?': 'image', constructor: 'string', k: 'number' };
  expect(await bindInputs(kinds, { constructor: '007', k: '3' }).read('a.jpg')).toEqual({
    image: 'a.jpg',
    constructor: '007',
    k: 3,
  });
  expect(() => bindInputs(kinds, { k: '3' })).toThrow('--input constructor=VALUE');
  expect(() => bindInputs(kinds, { msak: 'm.png' })).toThrow('Did you mean "mask"?');
  expect(() => bindInputs(kinds, { k: '0,5' })).toThrow('Write a number');
});

test("a JSON file's pictures are beside it, and a flag overrides it", async () => {
  const path = write('jobs/a.json', '\uFEFF{ "pair": ["a #1.png"], "k": 1 }');
  expect(await bindInputs({ pair: 'image[]', k: 'number' }, { k: '2' }).read(path)).toEqual({
    pair: [pathToFileURL(join(folder, 'jobs/a #1.png')).href],
    k: 2,
  });
});

test.each([Buffer.from('{"a":"é"}', 'latin1'), '{"a":', '[1]'])('refuses the JSON file %s', async (content) => {
  await expect(bindInputs({ a: 'string' }).read(write('bad.json', content))).rejects.toMatchObject({
    code: 'invalid-input',
  });
});
