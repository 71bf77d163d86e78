// Users keep what `inferloom convert` wrote, so the internal steps that such files name must stay in the schema.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../../support/paths';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const FILES = { ovms: 'config', konduit: 'second' };
const fileOf = (name) => `test/conformance/released/files/${name}/${FILES[name]}.converted.yaml`;
const isValid = new Ajv({ strict: false }).compile(JSON.parse(read('dist/schema.json')));

test.for(['ovms', 'konduit'])('schema.json checks the steps of a converted %s config', (name) => {
  const config = parse(read(fileOf(name)));
  expect(isValid(config)).toBe(true);
  const internal = Object.values(config.steps).find(({ use }) => use?.startsWith(`${name}.`));
  internal.with.misspelt = true;
  expect(isValid(config)).toBe(false);
});

test("the steps' reference leaves the internal steps out", () => {
  const names = [...read('docs/reference/steps.md').matchAll(/^## (\S+)$/gm)].map(([, name]) => name);
  expect(names).toContain('boxes.nms');
  expect(names.filter((name) => /^(ovms|konduit)\./.test(name))).toEqual([]);
});
