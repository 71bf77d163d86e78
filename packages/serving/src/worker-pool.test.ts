import { expect, test, vi } from 'vitest';
import { Workers } from './worker-pool';

test('the first worker waits for a request, and those added later end when idle', async (context) => {
  vi.useFakeTimers();
  context.onTestFinished(() => vi.useRealTimers());
  const dispose = vi.fn();
  const start = async () => ({ isOpen: true, dispose });
  const workers = new Workers([], { start, least: 0, most: 3 }, { onChange() {}, onEvent() {} });
  expect([workers.live.length, workers.isDown]).toEqual([0, false]);
  for (let i = 0; i < 4; i++) {
    workers.grow();
    await vi.advanceTimersByTimeAsync(1);
  }
  const [first, , last] = workers.live;
  first.inHand = last.inHand = 1;
  await vi.advanceTimersByTimeAsync(130_000);
  expect(workers.live).toEqual([first, last]);
  first.inHand = last.inHand = 0;
  await vi.advanceTimersByTimeAsync(130_000);
  expect([workers.live.length, dispose.mock.calls.length, vi.getTimerCount()]).toEqual([1, 2, 0]);
});
