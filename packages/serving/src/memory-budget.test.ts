import { beforeEach, expect, test, vi } from 'vitest';
import { ChunkedResponse } from './chunked-response';
import { CHUNK_BYTES, MemoryBudget } from './memory-budget';

beforeEach(() => {
  vi.useFakeTimers();
  return () => vi.useRealTimers();
});

function transfer(room, bytes) {
  const [claim, drop] = [room.claim(), vi.fn()];
  claim.awaitPeer(drop);
  claim.grow(bytes);
  return { ...claim, isDropped: () => drop.mock.calls.length > 0 };
}

test('a full room refuses all but small messages, until a peer proves slow', () => {
  const room = new MemoryBudget(4e6);
  const [quick, trickling, stalled, queued] = [1, 2, 3, 4].map(() => transfer(room, 1e6));
  queued.settle();
  expect(() => room.claim().grow(5e5)).toThrow(/holds as many bytes/);
  room.claim().grow(1000);
  vi.advanceTimersByTime(1500);
  quick.moved(CHUNK_BYTES);
  trickling.moved(10);
  const dropped = () => [quick, trickling, stalled, queued].map((each) => each.isDropped());
  expect(dropped()).toEqual([false, false, false, false]);
  room.claim().grow(5e5);
  expect(dropped()).toEqual([false, true, false, false]);
  expect(() => room.claim().grow(2e6)).toThrow(/holds as many bytes/);
  expect(dropped()).toEqual([false, true, true, false]);
});

test('an answer that is larger than the room goes out, one at a time', () => {
  const room = new MemoryBudget(4e6);
  const first = room.claimAnswer(9e6);
  expect(() => room.claimAnswer(9e6)).toThrow(/holds as many bytes/);
  room.claimAnswer(1e6);
  first.release();
  room.claimAnswer(9e6);
});

test('an answer may take any time while it moves, and is cut when it stops', () => {
  const [room, cut] = [new MemoryBudget(4e6), vi.fn()];
  const parts = new ChunkedResponse(new Uint8Array(4e6), room.claimAnswer(4e6), 30_000, cut);
  for (let turn = 0; turn < 3; turn++) {
    vi.advanceTimersByTime(29_000);
    expect(parts.next().length).toBe(CHUNK_BYTES);
  }
  expect(cut).not.toHaveBeenCalled();
  vi.advanceTimersByTime(30_000);
  expect([cut.mock.calls.length, parts.next()]).toEqual([1, undefined]);
  room.claimAnswer(4e6);
});
