import { PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { pipeEndpoint } from './pipes';

test('messages are written together, and one that cannot be cloned fails alone', async () => {
  const pipe = new PassThrough();
  const frames = vi.spyOn(pipe, 'uncork');
  const endpoint = pipeEndpoint(pipe, pipe, queueMicrotask);
  const received = [];
  endpoint.addEventListener('message', ({ data }) => received.push(data));

  endpoint.postMessage({ n: 1 });
  endpoint.postMessage({ n: Float32Array.of(2) });
  await setImmediate();
  expect(frames).toHaveBeenCalledTimes(1);

  endpoint.postMessage({ n: 3 });
  expect(() => endpoint.postMessage({ before: [1, 2], n: Math.abs })).toThrow(/could not be cloned/);
  endpoint.postMessage({ n: 4 });
  await setImmediate();
  expect(received).toEqual([{ n: 1 }, { n: Float32Array.of(2) }, { n: 3 }, { n: 4 }]);
});
