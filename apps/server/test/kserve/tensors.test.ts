import { expect, test } from 'vitest';
import { matchOutputs } from '../../../../packages/faces/src/server/match-outputs';
import { findModel } from '../../../../packages/serving/src/tensors/find';
import { inputsOf } from '../../../../packages/serving/src/tensors/inputs';
import { outputsOf } from '../../../../packages/serving/src/tensors/outputs';

const { kinds: addMatches } = matchOutputs(undefined);

function flattened(kinds, results, withMatches = false) {
  const tensors = outputsOf(withMatches ? addMatches(kinds) : kinds, {}).map(({ name, take }) => [name, take(results)]);
  return Object.fromEntries(tensors.map(([name, { type, shape, data }]) => [name, [type, shape, [...data]]]));
}

const POINT = { x: 'number', y: 'number' };
const FACES = { faces: [{ landmarks: [POINT], embedding: 'vector', quality: { flags: 'string[]', good: 'boolean' } }] };

test('a list of records is a tensor for each field, with blanks for what was skipped', () => {
  const faces = [
    { landmarks: [{ y: 2, x: 1 }], embedding: null, quality: null, match: null },
    {
      landmarks: [{ x: 3, y: 4 }],
      embedding: Float32Array.of(5, 6),
      quality: { flags: ['tiny'], good: true },
      match: { name: 'Ada', similarity: 0.7 },
    },
  ];
  expect(flattened(FACES, { faces }, true)).toEqual({
    'faces.landmarks': ['float64', [2, 1, 2], [1, 2, 3, 4]],
    'faces.embedding': ['float32', [2, 2], [Number.NaN, Number.NaN, 5, 6]],
    'faces.quality.flags': ['string', [2], ['null', '["tiny"]']],
    'faces.quality.good': ['bool', [2], [0, 1]],
    'faces.match.name': ['string', [2], ['', 'Ada']],
    'faces.match.similarity': ['float64', [2], [Number.NaN, 0.7]],
  });
});

test('an empty or a skipped output keeps the type and the rank of its metadata', () => {
  const kinds = { ...FACES, at: POINT, count: 'number', picture: 'image', any: 'json', one: { name: 'string' } };
  const specs = { known: { type: 'int64', shape: [1, null, 7] } };
  for (const { name, type, shape, take } of outputsOf(addMatches({ ...kinds, known: 'tensor' }), specs)) {
    for (const faces of [[], null]) {
      const tensor = take({ faces });
      expect([tensor.type, tensor.shape.length, tensor.shape[0]], name).toEqual([type, shape.length, 0]);
    }
  }
});

test('an empty list keeps the dimensions that the steps tell of its items', () => {
  const kinds = { items: [{ scores: 'tensor', crop: 'image', inner: { unit: 'vector' } }] };
  const specs = {
    'items.scores': { type: 'int32', shape: [null, 1, 7] },
    'items.crop': { type: 'uint8', shape: [null, 20, 30, 3] },
    'items.inner.unit': { type: 'float32', shape: [null, 9] },
  };
  const tensors = outputsOf(kinds, specs).map(({ take }) => take({ items: [] }));
  expect(tensors.map(({ type, shape }) => `${type} ${shape}`)).toEqual([
    'int32 0,1,7',
    'uint8 0,20,30,3',
    'float32 0,9',
  ]);
});

test('what is ragged goes as JSON, an item a string', () => {
  const kinds = { rows: ['number[]'], people: [{ pets: [{ name: 'string' }] }], open: { '*': 'number' } };
  expect(flattened(kinds, { rows: [[1], [2, 3]], people: [{ pets: [{ name: 'Rex' }] }], open: { a: 1 } })).toEqual({
    rows: ['string', [2], ['[1]', '[2,3]']],
    'people.pets': ['string', [1], ['[{"name":"Rex"}]']],
    open: ['string', [1], ['{"a":1}']],
  });
});

test("a translated config's three forms of an input are one", async () => {
  const kinds = { 'data?': 'tensor', 'data_image?': 'image', 'data_images?': 'image[]', other_image: 'image' };
  const [data, other, ...rest] = inputsOf(kinds, {});
  expect([data.name, other.name, rest]).toEqual(['data', 'other_image', []]);
  const [file, limits] = [Uint8Array.of(255, 216), { maxItems: 4 }];
  expect(await data.read({ type: 'string', shape: [1], data: [file] }, limits)).toEqual(['data_images', [file]]);
  const tensor = { type: 'uint8', shape: [2], data: file };
  expect(await data.read(tensor, limits)).toEqual(['data', tensor]);
});

test('a name means a pipeline, then PIPELINE.MODEL, then a model that only one pipeline has', () => {
  const pipeline = (name, version, models, deployment = {}) => ({
    ...{ name, version, deployment },
    description: {
      ...{ inputs: {}, outputs: {}, tensors: { inputs: {}, outputs: {} }, backend: { name: 'cpu', models: {} } },
      models: Object.fromEntries(models.map((model) => [model, { name: model, inputs: [], outputs: [] }])),
    },
  });
  const all = [pipeline('a', 2, ['own', 'b', 'both']), pipeline('a', 1, ['own']), pipeline('b', 1, ['both'])];
  all.push(pipeline('hidden', 1, ['own'], { offloadOnly: true }));
  const find = (name, version?) =>
    findModel({ registry: { list: () => all }, overrides: {}, plugins: [] }, { select() {} }, name, version);
  expect(find('own')).toMatchObject({ versions: [all[1], all[0]], servable: { pipeline: all[0] } });
  expect(find('own', '1').servable.pipeline).toBe(all[1]);
  expect(find('b').servable.pipeline).toBe(all[2]);
  expect(find('a.b').servable.pipeline).toBe(all[0]);
  expect(() => find('both')).toThrow('"a.both" or "b.both"');
  expect(() => find('hidden.own')).toThrow('There is no model');
});
