import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { PixelBudget } from './pixel-budget';

function reservations(count) {
  const budget = new PixelBudget({ maxPixels: 100 });
  return Array.from({ length: count }, () => {
    const stop = new AbortController();
    return { ...budget.reserve(stop.signal), stop };
  });
}
const stateOf = (admitted) =>
  Promise.race([
    admitted.then(
      () => 'in',
      () => 'refused',
    ),
    setImmediate('waiting'),
  ]);

test('a large image waits for the budget, and a small one does not', async () => {
  const [first, large, small] = reservations(3);
  const admitted = [first.admit(8, 10), large.admit(8, 10), small.admit(2, 10)];
  expect(await Promise.all(admitted.map(stateOf))).toEqual(['in', 'waiting', 'in']);
  first.release();
  expect(await stateOf(admitted[1])).toBe('in');
});

test('requests that each hold a part of their images do not wait for one another', async () => {
  const [older, newer] = reservations(2);
  const admitted = [older, newer, newer, older].map((each) => each.admit(5, 10));
  expect(await Promise.all(admitted.map(stateOf))).toEqual(['in', 'in', 'waiting', 'in']);
  older.release();
  expect(await stateOf(admitted[2])).toBe('in');
});

test('a request that is stopped or answered while it waits reserves nothing', async () => {
  const [first, stopped, answered, next, last] = reservations(5);
  await first.admit(10, 10);
  const admitted = [stopped.admit(10, 10), answered.admit(10, 10)];
  stopped.stop.abort();
  for (const each of [answered, stopped, first]) each.release();
  admitted.push(next.admit(5, 10), last.admit(5, 10));
  expect(await Promise.all(admitted.map(stateOf))).toEqual(['refused', 'refused', 'in', 'in']);
});
