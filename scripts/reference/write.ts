// Writes the reference pages from the schemas: `npm run docs`. With --check it only says whether they are current.
import { readFile, writeFile } from 'node:fs/promises';
import { CONFIG_REFERENCE } from './config.ts';
import { STEP_REFERENCE } from './steps.ts';

for (const [page, text] of Object.entries({
  'docs/reference/config-keys.md': CONFIG_REFERENCE,
  'docs/reference/steps.md': STEP_REFERENCE,
})) {
  if (!process.argv.includes('--check')) await writeFile(page, text);
  else if ((await readFile(page, 'utf8')).replaceAll('\r\n', '\n') !== text) {
    console.error(`${page} is out of date. Run "npm run docs".`);
    process.exitCode = 1;
  }
}
