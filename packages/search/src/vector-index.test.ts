import { InferloomError } from '@inferloom/core/errors';
import { readSafetensors } from '@inferloom/formats/safetensors/read';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cosine, modelFiles } from '../../../test/oracles/vision/tools';
import { seeded, uniform } from '../../../test/support/random';
import { VectorIndex } from './vector-index';

const compass = () =>
  new VectorIndex([
    ['east', [2, 0]],
    ['north', [0, 5]],
    [7, [3, 4]],
    ['wést 🧭', [-1, 0]],
  ]);
const idsOf = (found) => found.map(({ id }) => id);

test('the nearest come first, by cosine', () => {
  expect(compass().search([10, 0], { k: 3 })).toEqual([
    { id: 'east', score: 1 },
    { id: 7, score: expect.closeTo(0.6, 6) },
    { id: 'north', score: 0 },
  ]);
  expect(idsOf(compass().search([1, 0], { minScore: 0.5 }))).toEqual(['east', 7]);
  expect(idsOf(compass().search([1, 0], { k: 1, filter: (id) => id !== 'east' }))).toEqual([7]);
  expect([compass().search([1, 0], { k: 0 }), new VectorIndex().search([1, 0])]).toEqual([[], []]);
});

test('after any additions and removals, a search agrees with sorting every cosine', () => {
  const scenes = fc.integer({ min: 1, max: 70 }).chain((length) => {
    const vector = fc.array(fc.integer({ min: -99, max: 99 }), { minLength: length, maxLength: length });
    const nonZero = vector.filter((values) => values.some(Boolean));
    const edits = fc.array(fc.tuple(fc.nat(60), fc.option(nonZero)), { maxLength: 150, size: 'max' });
    return fc.tuple(edits, nonZero, fc.integer({ min: 1, max: 40 }));
  });
  const agrees = ([edits, query, k]) => {
    const [index, plain] = [new VectorIndex(), new Map()];
    for (const [id, vector] of edits) {
      if (vector) index.add(id, plain.set(id, vector).get(id));
      else expect(index.remove(id)).toBe(plain.delete(id));
    }
    const best = [...plain.values()].map((vector) => cosine(vector, query)).sort((a, b) => b - a);
    const found = index.search(query, { k });
    expect(found.map(({ score }) => score)).toEqual(best.slice(0, k).map((score) => expect.closeTo(score, 5)));
    for (const { id, score } of found) expect(score).toBeCloseTo(cosine(plain.get(id), query), 5);
    expect([index.size, new Set(idsOf(found)).size]).toEqual([plain.size, found.length]);
  };
  fc.assert(fc.property(scenes, agrees), { seed: 1, numRuns: 40 });
});

test('rows that each beat the last are all seen, as the memory grows', () => {
  const index = new VectorIndex(Array.from({ length: 3000 }, (_, id) => [id, [id - 3000, 1000]] as const));
  expect(idsOf(index.search([1, 0], { k: 3 }))).toEqual([2999, 2998, 2997]);
  expect(index.search([1, 0], { k: Infinity })).toHaveLength(3000);
});

test('rows that differ by less than their rounding to 8 bits are still put in their exact order', () => {
  const random = seeded(3);
  for (const length of [2, 128, 200, 8192]) {
    const centre = uniform(random, length, -1, 1);
    const rows = Array.from({ length: 200 }, () => centre.map((value) => value + 0.01 * random()));
    const query = uniform(random, length, -1, 1);
    const best = rows.map((row) => cosine(row, query)).sort((a, b) => b - a);
    const found = new VectorIndex(rows.entries()).search(query, { k: 3 });
    expect(found.map(({ score }) => score)).toEqual(best.slice(0, 3).map((score) => expect.closeTo(score, 6)));
  }
});

test('an emptied index takes another length', () => {
  const index = new VectorIndex([['a', [1, 2]]]);
  index.remove('a');
  index.add('b', [0, 0, 3]);
  expect([index.ids(), index.has('a'), index.get('a'), index.get('b')]).toEqual([
    ['b'],
    false,
    undefined,
    Float32Array.of(0, 0, 1),
  ]);
});

test.for([
  [(index) => index.add('east', [1, 2, 3]), 'has 3 numbers, not 2'],
  [(index) => index.add('east', [1, Number.NaN]), 'at index 1'],
  [(index) => index.add('east', [0, 0]), 'all zeros'],
  [(index) => index.add({}, [1, 0]), 'The id is'],
  [(index) => index.search({ embedding: [1, 0] }), 'not a list of numbers'],
  [(index) => index.search([1, 0], 5), 'The options are 5'],
  [(index) => index.search([1, 0], { k: 1.5 }), '"k" is 1.5'],
  [(index) => index.search([1, 0], { minScore: '1' }), '"minScore"'],
  [(index) => index.search([1, 0], { topK: 1 }), 'no option "topK"'],
])('%s is refused, and changes nothing', ([misuse, words]) => {
  const index = compass();
  expect(() => misuse(index)).toThrow(words);
  expect(index.toBytes()).toEqual(compass().toBytes());
});

test('a saved index is a safetensors file, and loads as it was from any offset', () => {
  const bytes = compass().toBytes();
  expect(readSafetensors(modelFiles(bytes)).get('embeddings')()).toMatchObject({
    shape: [4, 2],
    data: new Uint8Array(Float32Array.of(1, 0, 0, 1, 0.6, 0.8, -1, 0).buffer),
  });
  for (const saved of [bytes.buffer, Uint8Array.of(0, ...bytes).subarray(1)])
    expect(VectorIndex.fromBytes(saved).search([1, 2])).toEqual(compass().search([1, 2]));
  expect(VectorIndex.fromBytes(new VectorIndex().toBytes()).size).toBe(0);
});

test('a file that is cut off, too long or wiped in part is refused', () => {
  const bytes = compass().toBytes();
  const cut = Array.from(bytes.keys(), (length) => bytes.subarray(0, length));
  const wiped = [0, 0xff].flatMap((value) =>
    [0, 20, bytes.length - 8].map((at) => bytes.slice().fill(value, at, at + 8)),
  );
  for (const file of [...cut, ...wiped, Uint8Array.of(...bytes, 0), 'index.bin'])
    expect(() => VectorIndex.fromBytes(file)).toThrow(InferloomError);
});
