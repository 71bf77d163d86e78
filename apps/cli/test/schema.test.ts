import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import { faces } from 'inferloom/faces';
import schema from 'inferloom/schema.json';
import { classify } from 'inferloom/vision';
import { expect, test } from 'vitest';
import { parse } from 'yaml';

const accepts = new Ajv({ strictTypes: false, strictTuples: false }).compile(schema);
const text = readFileSync(new URL('groups.yaml', import.meta.url), 'utf8');

test.each([faces(), classify({ topK: 3 }), parse(text)])('the published schema accepts $name', (config) => {
  expect(accepts(config), JSON.stringify(accepts.errors)).toBe(true);
});

test.each([
  ['forEach', 'foreach'],
  ['image: image }\nmodels', 'image: picture }\nmodels'],
  ['minScore', 'minscore'],
  ['0.8', '80'],
  ['"abab', '"'],
  ['someone/finder/model.onnx', 'someone'],
  ['landmarks: one', 'landmark: one'],
  ['    in: { image: image }\n', ''],
  ['with: { model: describer }, ', ''],
  ['faces.align,', 'faces.align, with: { size: big },'],
  ['runOn: auto', 'runOn: moon'],
])('and refuses %j as %j', (right, wrong) => {
  expect(accepts(parse(text.replace(right, wrong)))).toBe(false);
});
