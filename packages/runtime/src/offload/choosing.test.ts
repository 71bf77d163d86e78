import { expect, test } from 'vitest';
import { findTooLarge, Latencies } from './auto';
import { Outage } from './outage';

test.each([
  [38e6, { cores: 8, memoryGb: 8 }, undefined],
  [38e6, {}, undefined],
  [38e6, { cores: 2, memoryGb: 8 }, '38 MB of model is too much for a device with 2 cores.'],
  [102e6, { cores: 16, memoryGb: 4 }, '102 MB of model is too much for a device with 4 GB of memory.'],
  [0, { savesData: true }, undefined],
])('%d bytes of model on %j', (bytes, device, reason) => {
  expect(findTooLarge(bytes, device)).toBe(reason);
});

test('a race keeps to its leader through noise, and tries the other side every 30 s', () => {
  const race = new Latencies();
  const run = (now, times) => {
    const side = race.next(now).on;
    race.record(side, times[side]);
    return side;
  };
  const runs = (count, now, times) => Array.from({ length: count }, () => run(now, times));
  expect(runs(5, 0, { local: 50, server: 10 })).toEqual(['local', 'local', 'server', 'server', 'server']);
  expect(runs(4, 29_000, { server: 55 })).toEqual(Array(4).fill('server'));
  expect(runs(2, 30_000, { local: 50, server: 55 })).toEqual(['local', 'server']);
  expect(runs(4, 31_000, { local: 50, server: 200 })).toEqual(['server', 'server', 'server', 'local']);
  expect(race.current.reason).toBe('An item takes 50.0 ms here, and 200.0 ms on the server with the network.');
});

test('a server that answers and does no work is asked ever less often, until it does some', () => {
  const outage = new Outage();
  const expectWait = (ms) => {
    outage.note('It is slow.', 0);
    expect([outage.isTimeToRetry(ms * 0.49), outage.isTimeToRetry(ms * 1.5)]).toEqual([false, true]);
    outage.end();
  };
  for (const ms of [500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]) expectWait(ms);
  expect(outage.isTimeToRetry(Infinity)).toBe(false);
  outage.resetBackoff();
  expectWait(500);
});
