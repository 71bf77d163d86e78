import { expect, test, vi } from 'vitest';
import { WorkerPool } from './worker-pool';

test('the first worker waits for a request, and those added later end when idle', async (context) => {
  vi.useFakeTimers();
  context.onTestFinished(() => vi.useRealTimers());
  const dispose = vi.fn();
  const start = async () => ({ isOpen: true, dispose });
  const workers = new WorkerPool({ start, onChange() {}, onEvent() {} });
  workers.max = 3;
  expect([workers.live.length, workers.isDown]).toEqual([0, false]);
  for (let i = 0; i < 4; i++) {
    workers.grow();
    await vi.advanceTimersByTimeAsync(1);
  }
  const [first, , last] = workers.live;
  first.inFlight = last.inFlight = 1;
  await vi.advanceTimersByTimeAsync(130_000);
  expect(workers.live).toEqual([first, last]);
  first.inFlight = last.inFlight = 0;
  await vi.advanceTimersByTimeAsync(130_000);
  expect([workers.live.length, dispose.mock.calls.length, vi.getTimerCount()]).toEqual([1, 2, 0]);
});
