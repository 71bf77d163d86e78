import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { batchModel } from './batching';

/** Separate runs, each with one call to a model that doubles its input and refuses a negative one. */
async function runApart(values, acrossRuns, abandoned = []) {
  const batches = [];
  const port = { type: 'float32', shape: [null] };
  const run = async ({ x }) => {
    batches.push([...x.data]);
    if (x.data.some((value) => value < 0)) throw new Error('Negative');
    return { y: { ...x, data: x.data.map((value) => value * 2) } };
  };
  const model = { name: 'm', inputs: [{ name: 'x', ...port }], outputs: [{ name: 'y', ...port }], batched: true, run };
  const bind = batchModel(model, { nextTask: setImmediate, acrossRuns });
  const results = values.map((value) => {
    const stop = new AbortController();
    const result = bind({ signal: stop.signal, timing: { ms: 0, calls: 0, items: 0 } }).run({
      x: { type: 'float32', shape: [1], data: Float32Array.of(value) },
    });
    if (abandoned.includes(value)) stop.abort({ code: 'gone' });
    return result.then(
      ({ y }) => y.data[0],
      ({ code }) => code,
    );
  });
  return { results: await Promise.all(results), batches };
}

test('separate runs share a batch only on a server, and up to its limit', async () => {
  expect(await runApart([1, 2, 3])).toEqual({ results: [2, 4, 6], batches: [[1], [2], [3]] });
  expect(await runApart([1, 2, 3], 2)).toEqual({ results: [2, 4, 6], batches: [[1, 2], [3]] });
});

test("one run's bad input, or its end, costs the others nothing", async () => {
  expect((await runApart([1, -2, 3], 8)).results).toEqual([2, 'step-failed', 6]);
  expect(await runApart([1, 2, 3], 8, [1])).toEqual({ results: ['gone', 4, 6], batches: [[2, 3]] });
});
