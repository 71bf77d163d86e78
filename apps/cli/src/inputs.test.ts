import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { planDrawings } from './draw';
import { bindInputs, listInputs } from './inputs';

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
  const files = await listInputs([join(folder, 'p [1]')], true, join(folder, 'p [1]/drawn'));
  expect(files.map(({ name }) => name)).toEqual(['2.JPG', '10.jpg', 'in/a.heic']);
  expect(await listInputs([join(folder, 'p [1]')], false)).toMatchObject([{ error: { code: 'file-error' } }]);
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

test('no drawing is written over another, or over an input', () => {
  const files = ['a/x.png', 'b/X.png', 'c/x.tiff'].map((input) => ({ input, name: input.slice(2) }));
  expect([...planDrawings(files, 'out').values()]).toEqual(
    ['x.png', 'X-2.png', 'x-3.png'].map((name) => join('out', name)),
  );
  expect(() => planDrawings(files, 'a')).toThrow('would write over');
});
