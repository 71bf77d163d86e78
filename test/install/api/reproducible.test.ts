import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { build } from 'tsdown';
import { expect, test } from 'vitest';
import configs from '../../../tsdown.config';
import { needs, ROOT } from '../../support/paths';
import { scratchFolder } from '../../support/scratch';

const contentsOf = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]));

/** Holds each module back for a time of its own, as a busy machine might. */
const shuffleLoads = {
  name: 'shuffle-loads',
  load: {
    order: 'pre',
    handler: (id) => setTimeout(createHash('sha256').update(relative(ROOT, id)).digest()[0], null),
  },
};

test('the published types do not depend on the order in which the bundler loads files', async (context) => {
  needs(context, 'slow');
  const outDir = scratchFolder(context);
  const types = configs.find((config) => config.outDir === 'dist/types');
  await build({ ...types, config: false, cwd: ROOT, outDir, plugins: [shuffleLoads] });
  expect(contentsOf(outDir)).toEqual(contentsOf(join(ROOT, 'dist/types')));
});
