import { expect, test } from 'vitest';
import { withReplays } from './replays';

const floats = (...values) => ({ type: 'float32', shape: [values.length], data: Float32Array.from(values) });

/** The model doubles its input. `halves` and `floats` stand for what each form of replay makes of a value. */
function setUp(forms) {
  const log = [];
  const apply = (name, change) => async (inputs) => {
    log.push(name);
    return { y: floats(...inputs.x.data.map(change)) };
  };
  const capture = async (_, __, inHalves) => {
    const name = inHalves ? 'halves' : 'floats';
    if (!forms[name]) throw new Error('A node is on the CPU');
    return { run: apply(name, forms[name]), dispose: async () => void log.push(`${name} disposed`) };
  };
  const { run } = withReplays(
    apply('general', (x) => 2 * x),
    capture,
    'halves' in forms,
  );
  const call = async (...values) => {
    log.length = 0;
    return { y: [...(await run({ x: floats(...values) }, ['y'], [])).y.data], by: [...log] };
  };
  const settle = async (...values) => {
    for (let calls = 0; calls < 7; calls++) await call(...values);
  };
  return { call, settle };
}
const exact = (x) => 2 * x;

test('shapes are captured on their third call, and no more than four sets of them', async () => {
  const { call, settle } = setUp({ floats: exact });
  expect([(await call(1)).by, (await call(1)).by, (await call(1)).by]).toEqual([
    ['general'],
    ['general'],
    ['general', 'floats'],
  ]);
  for (const length of [2, 3, 4, 5]) await settle(...Array(length).fill(1));
  expect([(await call(1, 2, 3, 4)).by, (await call(1, 2, 3, 4, 5)).by]).toEqual([['floats'], ['general']]);
});

test.for([
  ['halves that agree are used', { halves: (x) => 2.004 * x, floats: exact }, 'halves'],
  ['halves that differ give way to floats', { halves: (x) => 2.1 * x, floats: exact }, 'floats'],
  ['halves that fail give way to floats', { halves: undefined, floats: exact }, 'floats'],
  ['a replay of zeros is dropped', { floats: () => 0 }, 'general'],
  ['a graph that cannot be captured still runs', {}, 'general'],
])('%s', async ([, forms, used]) => {
  const { call, settle } = setUp(forms);
  await settle(1);
  expect(await call(3)).toEqual({ y: [expect.closeTo(6, 1)], by: [used] });
});

test('an overflow in halves never reaches the caller', async () => {
  const { call, settle } = setUp({ halves: (x) => (x > 32_752 ? Number.POSITIVE_INFINITY : 2 * x), floats: exact });
  await settle(1);
  expect((await call(40_000)).y).toEqual([80_000]);
  expect((await call(1)).by).toEqual(['floats']);
});

test('halves that pass on zeros are caught by a later check', async () => {
  const { call, settle } = setUp({ halves: (x) => 2.1 * x, floats: exact });
  await settle(0);
  await settle(1);
  expect(await call(1)).toEqual({ y: [2], by: ['floats'] });
});
