import { expect, test } from 'vitest';
import { seeded, uniform } from '../../../test/support/random';
import { toUnit } from './embedding';
import { Shortlist } from './shortlist';
import { dot } from './similarity';

test.for([0, 5])('a shortlist is short, and has the best owners, with vectors crowded by %d', (shift) => {
  const random = seeded(7);
  const vector = () => toUnit(uniform(random, 100, shift - 1, shift + 1));
  const rows = Array.from({ length: 3000 }, () => ({ owner: Math.floor(random() * 1000), vector: vector() }));
  const shortlist = new Shortlist(100);
  for (const row of rows) shortlist.add(row.owner, row.vector);
  const [gone, skipped] = [0, 1].map((rest) => new Set(Array.from({ length: 100 }, (_, i) => 10 * i + rest)));
  shortlist.remove(gone);
  expect(shortlist.size).toBe(rows.filter(({ owner }) => !gone.has(owner)).length);

  for (const count of [1, 1, 1, 5, 40, 2000]) {
    const query = vector();
    const ranked = rows.map((row) => [row.owner, dot(row.vector, query)]).sort((a, b) => b[1] - a[1]);
    const owners = [...new Set(ranked.map(([owner]) => owner))].filter((each) => !gone.has(each) && !skipped.has(each));
    const found = shortlist.candidates(query, count, skipped);
    expect(found).toEqual(expect.arrayContaining(owners.slice(0, count)));
    expect(owners).toEqual(expect.arrayContaining(found));
    if (shift === 0) expect(found.length).toBeLessThan(2 * count + 10);
  }
});
