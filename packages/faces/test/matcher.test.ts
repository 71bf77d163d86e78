import fc from 'fast-check';
import { calibrate, cluster, Matcher, pairThreshold } from 'inferloom/gallery';
import { expect, test } from 'vitest';
import { cosine } from '../../../test/conformance/helpers.js';
import { seeded } from '../../../test/support/random';
import { expectError, faceOf, randomVector } from './support';

test('after any additions and removals, the scan finds the row that a plain search finds', () => {
  const actions = fc.array(fc.tuple(fc.boolean(), fc.nat(40)), { maxLength: 120, size: 'max' });
  fc.assert(
    fc.property(fc.constantFrom(3, 16, 17, 128, 515, 8192), actions, fc.nat(), (length, steps, seed) => {
      const random = seeded(seed);
      const matcher = new Matcher({ space: 'own', threshold: -1 });
      const rows = new Map();
      for (const [isRemoval, id] of steps) {
        if (isRemoval) expect(matcher.remove(id)).toBe(rows.delete(id));
        else matcher.add({ id, name: `p${id}`, embedding: rows.set(id, randomVector(random, length)).get(id) });
      }
      const embedding = randomVector(random, length);
      const match = matcher.identify({ space: 'own', embedding });
      expect(matcher.size).toBe(rows.size);
      if (rows.size === 0) return void expect(match).toBeNull();
      const best = Math.max(...[...rows.values()].map((row) => cosine(row, embedding)));
      expect(match.similarity).toBeCloseTo(best, 5);
      expect(cosine(rows.get(Number(match.name.slice(1))), embedding)).toBeCloseTo(best, 5);
    }),
    { numRuns: 40, seed: 1 },
  );
});

test("SFace's threshold starts at the published one, and rises with the rows and with a stricter rate", () => {
  const withRows = (length, options = {}) =>
    new Matcher(
      { space: 'sface', ...options },
      Array.from({ length }, (_, id) => ({ id, name: 'a', ...faceOf(id) })),
    ).threshold;
  expect(pairThreshold('sface')).toBeCloseTo(0.363, 3);
  expect(pairThreshold('sface+0123abcd')).toBeUndefined();
  expect(withRows(1)).toBeCloseTo(0.363, 3);
  expect(withRows(50)).toBeGreaterThan(0.363);
  expect(withRows(500)).toBeGreaterThan(withRows(50));
  expect(withRows(50, { falseMatchRate: 0.001 })).toBeCloseTo(withRows(500), 3);
  expect(withRows(500, { threshold: 0.2 })).toBe(0.2);
});

test('a calibration holds the false-match rate on other people, at two sizes', () => {
  const random = seeded(7);
  const someone = (_, id) => ({ id, name: `p${id}`, space: 'own', embedding: randomVector(random, 64) });
  const calibration = JSON.parse(JSON.stringify(calibrate(Array.from({ length: 600 }, someone))));
  const strangers = Array.from({ length: 3000 }, someone);
  for (const length of [100, 1500]) {
    const matcher = new Matcher({ space: 'own', calibration, falseMatchRate: 0.05 }, Array.from({ length }, someone));
    const rate = strangers.filter((face) => matcher.identify(face)).length / strangers.length;
    // A calibration leaves room: it aims at two fifths of the rate.
    expect(rate).toBeLessThan(0.05);
    expect(rate).toBeGreaterThan(0.01);
  }
});

test('bad options, rows and labelled faces are refused with the reason', async () => {
  const matcher = new Matcher({ space: 'sface' }, [{ id: 1, name: 'Ada', ...faceOf(1) }]);
  const row = { id: 1, name: 'Bob', ...faceOf(2) };
  const clones = Array.from({ length: 30 }, (_, i) => ({ ...faceOf(1), name: `p${i}` }));
  for (const [work, code, part] of [
    [() => new Matcher({ space: 'own' }), 'uncalibrated', 'inferloom calibrate'],
    [() => new Matcher({}), 'invalid-options', 'space'],
    [() => new Matcher({ space: 'sface', falseMatchRate: 1 }), 'invalid-options', '0.01'],
    [() => new Matcher({ space: 'sface', threshold: '0.5' }), 'invalid-options', 'cosine'],
    [() => new Matcher({ space: 'sface', threshold: 0.5, falseMatchRate: 0.1 }), 'invalid-options', 'Both'],
    [() => new Matcher({ space: 'sface', calibration: { space: 'b', centre: 1, spread: 1 } }), 'space-mismatch', '"b"'],
    [() => matcher.add({ ...row, id: undefined }), 'invalid-input', 'id'],
    [() => matcher.add({ ...row, embedding: [1, 2] }), 'invalid-input', 'row 1: The embedding has 2 numbers'],
    [() => matcher.add({ ...row, embedding: Buffer.from(row.embedding.buffer) }), 'invalid-input', 'Float32Array'],
    [() => matcher.add({ ...row, space: 'dlib-resnet' }), 'space-mismatch', 'dlib-resnet'],
    [() => matcher.identify(row.embedding), 'invalid-input', 'faces()'],
    [() => calibrate(clones.slice(0, 5)), 'invalid-input', '20 people'],
    [() => calibrate(clones), 'invalid-input', 'same embedding'],
    [() => cluster([faceOf(1), faceOf(1, 1, 'own')]), 'space-mismatch', 'faces[1]'],
  ]) {
    await expectError(work, code, part);
  }
  expect(matcher.identify(faceOf(1, 1)).name).toBe('Ada');
});
