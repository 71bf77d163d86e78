// Files that commit ba482be wrote, or accepted, must open whole and give the answers that it gave. See record.ts.
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as library from 'inferloom';
import { openGallery } from 'inferloom/gallery';
import { afterAll, expect, test } from 'vitest';
import { startServer } from '../../../apps/cli/test/server';
import { run } from '../../support/commands';
import { CLI } from '../../support/paths';
import { scratchFolder } from '../../support/scratch';
import { CONFIGS, describeGallery, FILES, facesIn, NAME_PROBES, runConfig } from './questions.js';

const read = (name, reviver?) => JSON.parse(readFileSync(join(FILES, name), 'utf8'), reviver);
/** Engines may round differently. */
const expected = read('answers.json', (_, value) => (typeof value === 'number' ? expect.closeTo(value, 5) : value));

// It has no file, so a model that is not read from the mirror fails to load.
const hub = await startServer();
process.env.HF_ENDPOINT = hub.url;
afterAll(hub.close);

test('a gallery keeps its people, thumbnails and calibration, also after it is written again', async (context) => {
  const path = join(scratchFolder(context), 'gallery.json');
  copyFileSync(join(FILES, 'gallery.json'), path);
  const gallery = await openGallery(path);
  context.onTestFinished(() => gallery.close());
  expect(describeGallery(gallery, read('answers.json').faces)).toEqual(expected.gallery);
  expect(gallery.export()).toEqual(read('gallery.json'));

  await gallery.rename('Ada', 'Lovelace');
  await gallery.rename('Lovelace', 'Ada');
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual(read('gallery.json'));
});

test("the command names faces with a stored gallery and calibration, since their embedder's space is unchanged", async () => {
  const { stdout } = await run(FILES, process.execPath, CLI, ...NAME_PROBES);
  expect(facesIn(stdout)).toEqual(expected.probes);
});

test.each(Object.keys(CONFIGS))('%s gives the same outputs', async (name) => {
  expect(await runConfig(library, name)).toEqual(expected.configs[name]);
  expect(hub.requests).toEqual([]);
});
