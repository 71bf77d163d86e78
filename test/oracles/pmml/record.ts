// Records JPMML's answers for the tests that run without it: node scripts/run-typescript.js test/oracles/pmml/record.ts
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jpmml } from './jpmml';
import { KEPT, RECORDED } from './kept';

const folder = '.cache/pmml/kept';
mkdirSync(folder, { recursive: true });
const requests = KEPT.map(({ name, xml, rows }) => {
  writeFileSync(join(folder, name), xml);
  return { path: join(folder, name), rows };
});
const answers = await jpmml('score', requests);
writeFileSync(RECORDED, `${answers.map(({ results }) => JSON.stringify(results)).join('\n')}\n`);
