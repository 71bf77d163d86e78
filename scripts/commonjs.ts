import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { posix } from 'node:path';
import manifest from '../package.json' with { type: 'json' };

const FOLDER = 'dist/cjs';

/**
 * Node can `require` an ES module, so there is one copy of the code. But TypeScript lets CommonJS import only what has
 * CommonJS declarations, and those need a file of that kind to describe.
 */
export async function writeCommonJs(): Promise<void> {
  await mkdir(FOLDER);
  for (const entry of Object.values(manifest.exports)) {
    if (typeof entry === 'string') continue;
    const { require, default: module } = entry.node;
    await writeFile(require.default, `module.exports = require('${posix.relative(FOLDER, module)}');\n`);
  }
  for (const file of await readdir('dist/types')) {
    const declarations = await readFile(`dist/types/${file}`, 'utf8');
    await writeFile(`${FOLDER}/${file.replace(/ts$/, 'cts')}`, declarations.replace(/("\.\/[\w-]+)\.js"/g, '$1.cjs"'));
  }
}
