import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { PixelRoom } from './pixel-budget';

function visitsTo(count) {
  const room = new PixelRoom({ maxPixels: 100 });
  return Array.from({ length: count }, () => {
    const stop = new AbortController();
    return { ...room.enter(stop.signal), stop };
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

test('a large picture waits for room, and a small one does not', async () => {
  const [first, large, small] = visitsTo(3);
  const admitted = [first.admit(8, 10), large.admit(8, 10), small.admit(2, 10)];
  expect(await Promise.all(admitted.map(stateOf))).toEqual(['in', 'waiting', 'in']);
  first.leave();
  expect(await stateOf(admitted[1])).toBe('in');
});

test('requests that each hold a part of their pictures do not wait for one another', async () => {
  const [older, newer] = visitsTo(2);
  const admitted = [older, newer, newer, older].map((visit) => visit.admit(5, 10));
  expect(await Promise.all(admitted.map(stateOf))).toEqual(['in', 'in', 'waiting', 'in']);
  older.leave();
  expect(await stateOf(admitted[2])).toBe('in');
});

test('a request that is stopped or answered while it waits takes no room', async () => {
  const [first, stopped, answered, next, last] = visitsTo(5);
  await first.admit(10, 10);
  const admitted = [stopped.admit(10, 10), answered.admit(10, 10)];
  stopped.stop.abort();
  for (const visit of [answered, stopped, first]) visit.leave();
  admitted.push(next.admit(5, 10), last.admit(5, 10));
  expect(await Promise.all(admitted.map(stateOf))).toEqual(['refused', 'refused', 'in', 'in']);
});
