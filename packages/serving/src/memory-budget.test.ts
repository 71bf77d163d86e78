import { beforeEach, expect, test, vi } from 'vitest';
import { ChunkedResponse } from './chunked-response';
import { CHUNK_BYTES, MemoryBudget, Reservation } from './memory-budget';

beforeEach(() => {
  vi.useFakeTimers();
  return () => vi.useRealTimers();
});

function transfer(budget, bytes) {
  const [reservation, drop] = [new Reservation(budget), vi.fn()];
  reservation.startTransfer(drop);
  reservation.grow(bytes);
  return Object.assign(reservation, { isDropped: () => drop.mock.calls.length > 0 });
}

test('a full budget refuses all but small messages, until a client proves slow', () => {
  const budget = new MemoryBudget(4e6);
  const [quick, trickling, stalled, queued] = [1, 2, 3, 4].map(() => transfer(budget, 1e6));
  queued.endTransfer();
  expect(() => new Reservation(budget).grow(5e5)).toThrow(/holds as many bytes/);
  new Reservation(budget).grow(1000);
  vi.advanceTimersByTime(1500);
  quick.progress(CHUNK_BYTES);
  trickling.progress(10);
  const dropped = () => [quick, trickling, stalled, queued].map((each) => each.isDropped());
  expect(dropped()).toEqual([false, false, false, false]);
  new Reservation(budget).grow(5e5);
  expect(dropped()).toEqual([false, true, false, false]);
  expect(() => new Reservation(budget).grow(2e6)).toThrow(/holds as many bytes/);
  expect(dropped()).toEqual([false, true, true, false]);
});

test('a response that is larger than the budget goes out, one at a time', () => {
  const budget = new MemoryBudget(4e6);
  const first = budget.reserveResponse(9e6);
  expect(() => budget.reserveResponse(9e6)).toThrow(/holds as many bytes/);
  budget.reserveResponse(1e6);
  first.release();
  budget.reserveResponse(9e6);
});

test('a response may take any time while it moves, and is cut when it stops', () => {
  const [budget, cut] = [new MemoryBudget(4e6), vi.fn()];
  const chunks = new ChunkedResponse(new Uint8Array(4e6), budget.reserveResponse(4e6), 30_000, cut);
  for (let turn = 0; turn < 3; turn++) {
    vi.advanceTimersByTime(29_000);
    expect(chunks.next().length).toBe(CHUNK_BYTES);
  }
  expect(cut).not.toHaveBeenCalled();
  vi.advanceTimersByTime(30_000);
  expect([cut.mock.calls.length, chunks.next()]).toEqual([1, undefined]);
  budget.reserveResponse(4e6);
});
