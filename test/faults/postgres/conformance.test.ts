import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connectGallery, openGallery } from '@inferloom/node/gallery/index';
import { describe, expect, onTestFinished, test } from 'vitest';
import { CASES } from '../../../packages/faces/test/conformance';
import { run } from '../../support/commands';
import { CLI, ROOT } from '../../support/paths';
import { scratchFolder } from '../../support/scratch';
import { sharedPostgres } from './support';

const postgres = sharedPostgres();

describe.for(Object.entries({ openGallery, connectGallery }))('%s', ([, openUrl]) => {
  test.for(Object.keys(CASES))('%s', async (title) => {
    const url = await postgres.createDatabase();
    async function open() {
      const gallery = await openUrl(url);
      onTestFinished(() => gallery.close());
      return gallery;
    }
    await CASES[title]({ expect, open });
  });
});

test('the command copies a released gallery to Postgres and back', async (context) => {
  const released = join(ROOT, 'test/conformance/released/files/gallery.json');
  const [url, back] = [await postgres.createDatabase(), join(scratchFolder(context), 'back.json')];
  await run(ROOT, process.execPath, CLI, 'gallery', 'copy', released, url);
  await run(ROOT, process.execPath, CLI, 'gallery', 'copy', url, back);
  expect(JSON.parse(readFileSync(back, 'utf8'))).toEqual(JSON.parse(readFileSync(released, 'utf8')));
});
