import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import * as z from 'zod/mini';
import { withValueAt } from '../config/edit';
import { parseConfig } from '../config/parse';
import { choice, defineStep, fraction, InferloomError, options, plan, stepsOf } from '../index';

const run = () => ({});
const steps = [
  defineStep({
    name: 'boxes.find',
    options: options({ model: z.string(), minScore: z.optional(fraction), mode: z.optional(choice('fast', 'fine')) }),
    models: { model: {} },
    inputs: { image: 'image' },
    outputs: { boxes: [{ score: 'number' }] },
    run,
  }),
  defineStep({ name: 'double', inputs: { value: 'number' }, outputs: { value: 'number' }, run }),
  defineStep({ name: 'infer', models: { model: {} }, inputs: { '*': 'tensor' }, outputs: { '*': 'tensor' }, run }),
  defineStep({ name: 'sum', inputs: { tensor: 'tensor' }, outputs: { value: 'number' }, run }),
];

const VALID = `inputs: { image: image, extra: json }
models:
  detector: { source: a.onnx }
steps:
  found:
    use: boxes.find
    with: { model: detector, minScore: 0.5, mode: fast }
    in: { image: image }
  each:
    forEach: found.boxes
    as: box
    when: { value: found.boxes.length, above: 0 }
    steps:
      twice: { use: double, in: { value: box.score } }
    outputs: { score: twice.value }
outputs: { scores: each }
`;
const valid = () => parseConfig(VALID, 'p.yaml').value;

function problemsOf(source, file = 'p.yaml') {
  try {
    plan(typeof source === 'string' ? parseConfig(source, file) : { value: source }, steps);
  } catch (error) {
    if (!(error instanceof InferloomError)) throw error;
    expect(error.code).toBe('invalid-config');
    return error.problems.map(({ where, reason, remedy }) => ({ ...where, text: `${reason} ${remedy}` }));
  }
  return [];
}

describe('one mistake is one problem, on its line', () => {
  test.each([
    ['boxes.find', 'boxes.fnid', 6, 'Did you mean "boxes.find"?'],
    ['boxes.find', 'find', 6, 'Did you mean "boxes.find"?'],
    ['boxes.find', 'constructor', 6, 'For a step of your own'],
    ['use: boxes', 'uses: boxes', 6, 'Did you mean "use"?'],
    ['models:', 'modles:', 2, 'Did you mean "models"?'],
    ['source:', 'sorce:', 3, 'Did you mean "source"?'],
    ['a.onnx', 'a.onnx, sha: x', 3, 'Did you mean "sha256"?'],
    ['a.onnx', 'hf:owner', 3, 'not a hub name'],
    ['forEach:', 'foreach:', 10, 'Did you mean "forEach"?'],
    ['model: d', 'modl: d', 7, 'Did you mean "model"?'],
    ['model: detector', 'model: detectr', 7, 'Did you mean "detector"?'],
    ['minScore: 0.5', 'minScore: 50', 7, 'Make it 1 or less'],
    ['minScore: 0.5', 'minScore: "0.5"', 7, 'without quotes'],
    ['mode: fast', 'mode: fsat', 7, 'Did you mean "fast"?'],
    ['in: { image:', 'in: { imag:', 8, 'Did you mean "image"?'],
    ['    in: { image: image }\n', '', 5, 'needs the input "image"'],
    ['in: { image: image', 'in: { image: 3', 8, 'in quotes'],
    ['{ image: image,', '{ image: imag,', 1, 'Did you mean "image"?'],
    ['extra: json', '"image?": image', 1, 'both required and optional'],
    ['extra: json', 'found: json', 5, 'names an input already'],
    ['forEach: found.boxes', 'forEach: fuond.boxes', 10, 'Did you mean "found"?'],
    ['forEach: found.boxes', 'forEach: found', 10, 'Did you mean "found.boxes"?'],
    ['boxes.length', 'boxes.lenght', 12, 'Did you mean "length"?'],
    ['boxes.length', 'boxes', 12, 'compared with a number'],
    ['{ value: found.boxes.length, above: 0 }', 'extra.score > 0.5', 12, 'no expressions'],
    ['{ value: found.boxes.length, above: 0 }', '!extra', 12, 'a negation is'],
    ['{ value: found.boxes.length, above: 0 }', 'extra.list[0]', 12, 'Did you mean "extra.list.0"?'],
    ['{ value: found.boxes.length, above: 0 }', '{ above: 0 }', 12, 'tests nothing'],
    ['box.score', 'box', 14, 'Did you mean "box.score"?'],
    ['box.score', 'image', 14, 'takes a number here, but "image" is an image'],
    ['box.score', 'found.boxes', 14, 'forEach'],
    ['box.score', 'each.length', 14, 'cycle: each → each'],
    ['in: { image: image', 'in: { image: each', 12, 'cycle: found → each → found'],
    ['as: box', 'as: box\n    gather: stack', 16, 'Only tensors stack'],
    ['steps:', '// The steps\nsteps:', 4, 'a comment starts with'],
    ['scores: each', 'scores: toString', 16, 'neither an input nor a step'],
    ['scores: each', '__proto__: each', 16, 'reserves this name'],
    ['scores: each', 'scores: each, scores: found', 16, 'here twice'],
    ['outputs: { scores', '---\noutputs: { scores', 16, 'second YAML document'],
  ])('%j as %j', (right, wrong, line, text) => {
    const problems = problemsOf(VALID.replace(right, wrong)).filter(
      // The other end of a cycle may have the wrong kind as well.
      (problem) => !text.startsWith('cycle') || problem.text.includes('cycle'),
    );
    expect(problems).toMatchObject([{ file: 'p.yaml', line, text: expect.stringContaining(text) }]);
  });

  test("a model's whole result where a tensor goes", () => {
    const logits = { use: 'infer', with: { model: 'm' }, in: { input: 'x' } };
    const config = { inputs: { x: 'tensor' }, models: { m: 'm.onnx' }, outputs: {} };
    const problems = problemsOf({ ...config, steps: { logits, total: { use: 'sum', in: { tensor: 'logits' } } } });
    expect(problems).toMatchObject([{ key: 'steps.total.in.tensor', text: expect.stringContaining('logits.output') }]);
  });
});

test.each([
  ['p.yaml', stringify],
  ['p.json', (value) => JSON.stringify(value, null, '\t')],
])('faults of form and of wiring are all told at once: %s', (file, write) => {
  const text = write({
    inputs: { image: 'Image', size: 'numbr' },
    models: { detector: 'a.onnx' },
    steps: {
      a: { use: 'boxes.find', with: { modl: 'detector', minscor: 1 }, in: { image: 'image' } },
      b: { use: 'double', runOn: 'moon', in: { value: 'size' } },
      c: { use: 'duoble', in: { value: 'b.value' } },
    },
    outputs: { x: 'a.boxs' },
  });
  const lineOf = (word) => text.split('\n').findIndex((line) => line.includes(word)) + 1;
  const expected = ['numbr', 'modl', 'minscor', 'moon', 'duoble', 'boxs'].map((word) => ({
    file,
    line: lineOf(word),
    text: expect.stringContaining(word),
  }));
  expect(problemsOf(text, file)).toMatchObject(expected);
});

test("checking leaves the caller's config as it was", () => {
  const config = { ...valid(), modules: 3, nmae: 'x' };
  const before = structuredClone(config);
  expect(problemsOf(config)).toHaveLength(2);
  expect(config).toEqual(before);
});

test('names are kept as they are written, and none is special', () => {
  const text = `inputs: { constructor: number }
steps:
  toString: { use: double, in: { value: 007.value } }
  007: { use: double, in: { value: "1.value" } }
  1: { use: double, in: { value: constructor } }
outputs: { 1.50: toString.value, null: constructor }`;
  const checked = plan(parseConfig(text, 'p.yaml'), steps);
  expect(checked.nodes.map(({ name }) => name)).toEqual(['1', '007', 'toString']);
  expect(Object.keys(checked.outputs)).toEqual(['1.50', 'null']);
});

test.each(['\r\n', '\r'])('lines may end in %j', (end) => {
  expect(problemsOf(VALID.replace('double', 'duoble').replaceAll('\n', end))).toMatchObject([{ line: 14 }]);
});

test.each([
  ['name:\u00a0a\ninputs: {}', 1],
  ['name: a\ninputs:\n\u00a0\u00a0x: number', 3],
  ['inputs:\n  x:\u00a0number', 2],
  ['modules:\n  -\u00a0a.js', 2],
  ['name: a\ninputs: { x: number\u00a0}', 2],
  ['{\n\u00a0"name": "a"\n}', 2],
])('a no-break space in place of a space is named: %j', (text, line) => {
  expect(() => parseConfig(text, 'p.yaml')).toThrow(RegExp(`p.yaml:${line}:.*no-break space`));
});

test('a no-break space within a text is kept', () => {
  const { value } = parseConfig('a: 5\u00a0km\nb: "\u00a0x:\u00a0"\nc: |\n  \u00a0y', 'p.yaml');
  expect(value).toEqual({ a: '5\u00a0km', b: '\u00a0x:\u00a0', c: '\u00a0y\n' });
});

test('anchors and merge keys work', () => {
  const text = `inputs: { x: number }
steps:
  a: &base { use: double, in: { value: x } }
  b: { <<: *base, in: { value: a.value } }
outputs: { y: b.value }`;
  expect(stepsOf(plan(parseConfig(text, 'p.yaml'), steps)).map(({ reads }) => reads)).toEqual([['x'], ['a']]);
});

const selfContaining = {};
selfContaining.not = selfContaining;

test.each([
  ['an object in itself', withValueAt(valid(), ['steps', 'each', 'when'], selfContaining), 'contains itself'],
  ['an alias in itself', 'steps: &a { b: *a }', 'contains itself'],
  ['an empty file', '', 'empty'],
])('%s is refused', (_, config, text) => {
  expect(problemsOf(config)).toMatchObject([{ text: expect.stringContaining(text) }]);
});

describe('a changed config gives a plan or located problems', () => {
  const pathsIn = (value, at = []) =>
    typeof value === 'object' ? [at, ...Object.keys(value).flatMap((key) => pathsIn(value[key], [...at, key]))] : [at];
  const word = fc.constantFrom(
    ...['steps', 'use', 'in', 'with', 'forEach', 'gather', 'when', 'outputs', 'not', 'all', 'value', 'equals', 'stack'],
    ...['constructor', '__proto__', '*', '?', '', 'found', 'each', 'double', 'infer', 'image', 'extra.a', 'step', 'ue'],
  );
  const junk = fc.anything({
    key: word,
    values: [word, fc.integer(), fc.constantFrom(null, undefined, true, 1n)],
    maxDepth: 2,
  });
  const isLocated = (source) => problemsOf(source).every(({ key, line }) => key || line);

  test('as an object', () => {
    const change = fc.tuple(fc.constantFrom(...pathsIn(valid())), fc.array(word, { maxLength: 1 }), junk);
    const apply = (config, [path, more, value]) =>
      withValueAt(Array.isArray(config) ? {} : config, [...path, ...more], value);
    const property = fc.property(fc.array(change, { minLength: 1, maxLength: 3 }), (changes) => {
      let config = valid();
      for (const each of changes) {
        try {
          config = apply(config, each);
        } catch {
          // An earlier change put a list on this path.
        }
      }
      return isLocated(typeof config === 'string' ? [config] : config);
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
  });

  test('as text', () => {
    const inserted = fc.string({ unit: fc.constantFrom(...'{}[]:,&*!?|>-#"\'\n\t .a1'), maxLength: 3 });
    const property = fc.property(fc.nat(VALID.length), fc.nat(8), inserted, (at, cut, text) =>
      isLocated(VALID.slice(0, at) + text + VALID.slice(at + cut)),
    );
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
