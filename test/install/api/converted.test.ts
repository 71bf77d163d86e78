// The files in converted/ are what `inferloom convert-config` wrote. Users keep such files, so the internal steps that
// they name must stay loadable and in the schema.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { createPipeline } from '../../../dist/node/index.js';
import { ROOT } from '../../support/paths';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const fileOf = (name) => `test/install/api/converted/${name}.yaml`;
const isValid = new Ajv({ strict: false }).compile(JSON.parse(read('dist/schema.json')));

async function run(name, inputs) {
  const pipeline = await createPipeline(join(ROOT, fileOf(name)));
  return pipeline.run(inputs).finally(() => pipeline.dispose());
}

test.for(['ovms', 'konduit'])('schema.json checks the steps of a converted %s config', (name) => {
  const config = parse(read(fileOf(name)));
  expect(isValid(config)).toBe(true);
  const internal = Object.values(config.steps).find(({ use }) => use?.startsWith(`${name}.`));
  internal.with.misspelt = true;
  expect(isValid(config)).toBe(false);
});

test('converted configs run', async () => {
  const numbers = { type: 'float32', shape: [2, 1, 10], data: new Float32Array(20).fill(1) };
  expect((await run('ovms', { numbers })).sum.data).toEqual(new Float32Array(20).fill(4));
  expect(await run('konduit', { scores: [0.25, 0.75] })).toMatchObject({ label: 'dog', index: 1, prob: 0.75 });
});

test("the steps' reference leaves the internal steps out", () => {
  const names = [...read('docs/reference/steps.md').matchAll(/^## (\S+)$/gm)].map(([, name]) => name);
  expect(names).toContain('boxes.nms');
  expect(names.filter((name) => /^(ovms|konduit)\./.test(name))).toEqual([]);
});
