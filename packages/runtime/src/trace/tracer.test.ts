import { defineStep, loadPlan, plan } from '@inferloom/core';
import { expect, test } from 'vitest';
import { LIMITS } from './limits';
import { Summariser } from './summariser';
import { Tracer } from './tracer';

const summaryOf = (value) => new Summariser().fields({ value }).value;
const floats = (shape, values) => ({ type: 'float32', shape, data: Float32Array.from(values) });

test('a range leaves out NaN and infinity, and counts them', () => {
  const tensor = floats([5], [2, Number.NaN, -4, Infinity, -Infinity]);
  expect(summaryOf(tensor)).toMatchObject({ min: -4, max: 2, mean: -1, nans: 1, infinities: 2 });
  expect(summaryOf(floats([0, 3, 4, 4], []))).toMatchObject({ shape: [0, 3, 4, 4], min: null, first: [] });
  const ids = { type: 'int64', shape: [1], data: BigInt64Array.of(2n ** 53n + 1n) };
  expect(summaryOf(ids).first).toEqual([2n ** 53n + 1n]);
});

test('both layouts give the same picture, in which NaN is magenta', () => {
  const planar = summaryOf(floats([1, 3, 2, 2], [1, 0, 0, Number.NaN, 0, 1, 0, 0, 0, 0, 1, 0])).images;
  const packed = summaryOf(floats([1, 2, 2, 3], [1, 0, 0, 0, 1, 0, 0, 0, 1, Number.NaN, 0, 0])).images;
  expect([...planar.previews[0].data]).toEqual([255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 0, 255, 255]);
  expect(planar.channels.map(({ nans, mean }) => [nans, mean])).toEqual([
    [1, 1 / 3],
    [0, 0.25],
    [0, 0.25],
  ]);
  expect(packed).toEqual({ ...planar, layout: 'nhwc' });
});

test('a tensor that is changed in place is summarised again', () => {
  const [summariser, tensor] = [new Summariser(), floats([1], [1])];
  const before = summariser.fields({ tensor });
  tensor.data[0] = 2;
  expect([before.tensor.max, summariser.fields({ tensor }).tensor.max]).toEqual([1, 2]);
});

test('long, cyclic and large values are cut to the limits', () => {
  expect(summaryOf('a'.repeat(1e4))).toEqual({ kind: 'text', value: 'a'.repeat(200), length: 1e4 });
  const cyclic = [];
  cyclic.push(...Array(100).fill(cyclic));
  const summary = summaryOf(cyclic);
  expect([summary.length, summary.items.length]).toEqual([100, 16]);
  expect(JSON.stringify(summary).match(/"kind"/g).length).toBeLessThan(LIMITS.values + 16 * LIMITS.depth);
  const { preview } = summaryOf({ width: 1000, height: 10, data: new Uint8ClampedArray(40_000).fill(7) });
  expect([preview.width, preview.height, ...preview.data.slice(-4)]).toEqual([320, 3, 7, 7, 7, 255]);
});

test('nested lists give each item its place, and an item past the limit is kept if it fails', async () => {
  const check = defineStep({
    name: 'check',
    inputs: { x: 'number' },
    outputs: { x: 'number' },
    run: ({ x }) => (x < 0 ? Promise.reject(new Error('Negative.')) : { x }),
  });
  const steps = { check: { use: 'check', in: { x: 'x' } } };
  const row = { forEach: 'cells', as: 'x', steps, outputs: { x: 'check.x' } };
  const all = { forEach: 'rows', as: 'cells', steps: { row }, outputs: { row: 'row' } };
  const config = { inputs: { rows: 'json' }, steps: { all }, outputs: { all: 'all' } };
  const planned = plan({ value: config }, [check]);
  const loaded = await loadPlan(planned, { nextTask: async () => {} });
  const inputs = { rows: [[1, 2], [], [...Array(30).fill(3), -1]] };
  const tracer = new Tracer(planned, inputs);
  const trace = await tracer.finish(loaded.run(inputs, undefined, { runItem: tracer.runItem }));

  const [{ count, items }] = trace.steps;
  expect([count, items.length, trace.error]).toEqual([33, 17, expect.stringContaining('Negative.')]);
  expect(items.slice(0, 3).map(({ index }) => index.join())).toEqual(['0,0', '0,1', '2,0']);
  expect(items.at(-1)).toMatchObject({ index: [2, 30], error: 'Negative.', inputs: { x: { value: -1 } } });
});
