import { connectGallery, openGallery } from '@inferloom/node/gallery/index';
import { describe, expect, onTestFinished, test } from 'vitest';
import { CASES } from '../../../packages/faces/test/conformance';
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
