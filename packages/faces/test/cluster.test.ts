import fc from 'fast-check';
import { cluster } from 'inferloom/gallery';
import { expect, test } from 'vitest';
import { pairwiseScore } from '../../../test/accuracy/lfw';
import { cosine } from '../../../test/conformance/helpers.js';
import { madeFaces } from '../../../test/support/made-people';
import { seeded } from '../../../test/support/random';
import { faceOf, flagged, lookAlikeOf, randomVector } from './support';

/** Average linkage as textbooks define it, with two faces of one file infinitely far apart. */
function clusterPlainly(faces, threshold) {
  const groups = faces.map((face) => [face]);
  const score = (x, y) => (x.file !== undefined && x.file === y.file ? -Infinity : cosine(x.embedding, y.embedding));
  const link = (a, b) =>
    a.reduce((sum, x) => b.reduce((inner, y) => inner + score(x, y), sum), 0) / a.length / b.length;
  for (;;) {
    const pairs = groups.flatMap((a, i) => groups.slice(0, i).map((b) => ({ a, b, score: link(a, b) })));
    const [best] = pairs.filter(({ score }) => score >= threshold).sort((x, y) => y.score - x.score);
    if (!best) return groups;
    best.b.push(...groups.splice(groups.indexOf(best.a), 1)[0]);
  }
}

const idsOf = (groups) => groups.map((group) => String(group.map(({ id }) => id).sort())).sort();

test('F6: clustering equals plain average linkage that never joins two faces of one photo', () => {
  fc.assert(
    fc.property(fc.nat(30), fc.integer({ min: -9, max: 9 }), fc.nat(12), fc.nat(), (length, tenths, files, seed) => {
      const random = seeded(seed);
      const faces = Array.from({ length }, (_, id) => ({
        ...{ id, space: 'own', embedding: randomVector(random, 5) },
        file: files > 1 && random() < 0.8 ? Math.floor(random() * files) : undefined,
      }));
      expect(idsOf(cluster(faces, { threshold: tenths / 10 }))).toEqual(idsOf(clusterPlainly(faces, tenths / 10)));
    }),
    { numRuns: 150, seed: 1 },
  );
});

test('copies of one photo make one group, and flagged faces join a group but never make one', () => {
  const poor = (face) => flagged(face, 'blurred');
  const copies = Array.from({ length: 40 }, () => faceOf(1));
  const faces = [faceOf(2), poor(faceOf(3)), ...copies, poor(faceOf(2, 1)), poor(faceOf(3, 1))];
  expect(cluster(faces)).toEqual([copies, [faces[0], faces.at(-2)], [faces[1]], [faces.at(-1)]]);
});

test('F6: of the flagged faces of one photo the nearer joins a group, and a doubtful one never does', () => {
  const good = { ...faceOf(1), file: 'a' };
  const [beside, farther, nearer] = [
    { ...faceOf(1, 1), file: 'a' },
    { ...lookAlikeOf(1), file: 'b' },
    { ...faceOf(1, 2), file: 'b' },
  ].map((face) => flagged(face, 'tiny'));
  const dog = flagged(faceOf(1, 3), 'doubtful');
  expect(cluster([good, beside, farther, nearer, dog])).toEqual([[good, nearer], [beside], [farther], [dog]]);
  expect(cluster([good, dog], { threshold: -1 })).toEqual([[good], [dog]]);
});

test.for([
  ['sface', 0.48],
  ['dlib-resnet', 0.96],
])('past the size for an exact search, few pairs of %s that reach the threshold are missed', ([space, threshold]) => {
  // The hardest shape: one missed neighbour is one person lost.
  const faces = madeFaces(Array(2200).fill(2), space);
  const groups = cluster(faces, { threshold });
  const groupOf = new Map(groups.flatMap((group) => group.map((face) => [face, group])));
  const byName = faces.toSorted((a, b) => a.name - b.name);
  const pairs = Array.from({ length: 2200 }, (_, name) => byName.slice(2 * name, 2 * name + 2));
  const near = pairs.filter(([a, b]) => cosine(a.embedding, b.embedding) >= threshold);
  expect(near.length).toBeGreaterThan(300);
  expect(near.filter(([a, b]) => groupOf.get(a) === groupOf.get(b)).length / near.length).toBeGreaterThan(0.97);
  expect(pairwiseScore(groups).precision).toBeGreaterThan(0.97);
});

test('a library that is mostly one person still has its other people, at any length of embedding', () => {
  // The others' sketches are all alike, since they are taken from the mean.
  const faces = madeFaces([3900, ...Array(150).fill(2)]).map(({ name, embedding }) => ({
    ...{ name, space: 'own' },
    embedding: [0, 0, ...embedding],
  }));
  const groups = cluster(faces, { threshold: 0.45 });
  expect(pairwiseScore(groups).f).toBeGreaterThan(0.99);
  expect(pairwiseScore(groups.map((group) => group.filter(({ name }) => name > 0))).f).toBeGreaterThan(0.97);
});

test('F6: many copies of a few photos make a group for each face of each, the same every time', () => {
  const [twin, others] = [faceOf(1), [2, 3].map((person) => faceOf(person))];
  const faces = Array.from({ length: 1100 }, (_, file) => [twin, ...others].map((face) => ({ ...face, file }))).flat();
  const all = [...faces, ...madeFaces(Array(1000).fill(1)), { ...twin, file: 0 }];
  const groups = cluster(all);
  expect(groups.slice(0, 3).map(({ length }) => length)).toEqual([1100, 1100, 1100]);
  for (const group of groups.slice(0, 3)) {
    expect(new Set(group.map(({ embedding }) => embedding)).size).toBe(1);
    expect(new Set(group.map(({ file }) => file)).size).toBe(1100);
  }
  const indexes = new Map(all.map((face, index) => [face, index]));
  const print = (found) => JSON.stringify(found.map((group) => group.map((face) => indexes.get(face))));
  expect(print(cluster(all))).toBe(print(groups));
});
