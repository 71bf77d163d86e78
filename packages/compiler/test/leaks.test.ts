// Nothing may show in a result but the inputs that it reads: no earlier run, and no other pixel or item.
import { expect, test } from 'vitest';
import { graphOf } from './cases';
import { errorOf, noise } from './drawing';
import { poisonedEngine } from './poison';
import { randomBranches } from './random-branches';
import { randomNetwork } from './random-float';
import { expectAgreement, oracle, seeds, TARGETS } from './support';

const LONG = { timeout: 600_000 };
const engineAt = (seed) => poisonedEngine(seed % 16 < 8 ? TARGETS.relaxed : TARGETS.plain, 1 + (seed % 3), seed >> 4);
const SIZES = [
  [1, 1],
  [2, 2],
  [3, 3],
  [2, 8],
  [12, 3],
  [4, 6],
  [7, 7],
  [13, 8],
  [1, 14],
  [14, 28],
];

test('branches of unequal sizes are broadcast, or are a mismatch', LONG, async () => {
  const counts = { broadcast: 0, mismatch: 0 };
  for (const seed of seeds(30, 0)) {
    const { program, channels, fits, broadcasts } = randomBranches(seed);
    const [ours, theirs] = [await engineAt(seed).open(program), await oracle.open(program)];
    for (const size of SIZES) {
      const [feeds, label] = [{ x: noise(seed, [2, channels, ...size]) }, `seed ${seed} at ${size}`];
      if (fits(size)) {
        const [{ y }, { y: expected }] = [await ours.run(feeds, ['y']), await theirs.run(feeds, ['y'])];
        expect(y.shape, label).toEqual(expected.shape);
        expect(errorOf(y.data, expected.data), label).toBeLessThan(5e-5);
        if (broadcasts(size)) counts.broadcast++;
      } else {
        await expect(ours.run(feeds, ['y']), label).rejects.toMatchObject({ code: 'tensor-mismatch' });
        counts.mismatch++;
      }
    }
    await theirs.dispose();
  }
  expect(Math.min(counts.broadcast, counts.mismatch)).toBeGreaterThan(20);
});

test('a row that is large enough for a chain is broadcast too', async () => {
  const program = graphOf(8, ({ op }, x) => op('Mul', [op('MaxPool', [x], { kernel_shape: [4, 1] }), x]));
  await expectAgreement(poisonedEngine(TARGETS.relaxed, 2), { program, x: noise(1, [1, 8, 4, 9000]) }, 1e-6);
});

/** ONNX Runtime's maximum may lose a NaN. A mean reads the same pixels, and keeps it. */
function withMeansForMaxima(program) {
  const toMean = (op) => op.replace('MaxPool', 'AveragePool').replace('ReduceMax', 'ReduceMean');
  const nodes = program.graph.nodes.map((node) => ({ ...node, op: toMean(node.op) }));
  return { ...program, graph: { ...program.graph, nodes } };
}

test('a NaN, infinite or huge pixel changes only the outputs that read it', LONG, async () => {
  let partly = 0;
  for (const seed of seeds(16, 2)) {
    const { program, x } = randomNetwork(seed, seed % 25 === 0);
    const sessions = await Promise.all([
      engineAt(seed).open(program),
      oracle.open(program),
      oracle.open(withMeansForMaxima(program)),
    ]);
    const [ours, theirs, means] = sessions.map((session) => async (value) => {
      const data = x.data.with((seed * 7919) % x.data.length, value);
      return (await session.run({ x: { ...x, data } }, ['y'])).y.data;
    });
    const reads = Array.from(await means(Number.NaN), Number.isNaN);
    const unread = (values) => values.filter((_, i) => !reads[i]);
    const expected = unread(await theirs(0));
    for (const odd of [Number.NaN, Infinity, -1e20])
      expect(errorOf(unread(await ours(odd)), expected), `seed ${seed}, ${odd}`).toBeLessThan(5e-5);
    expect(
      (await ours(Number.NaN)).findIndex((value, i) => reads[i] && !Number.isNaN(value)),
      `seed ${seed}`,
    ).toBe(-1);
    if (reads.includes(true) && reads.includes(false)) partly++;
    await Promise.all(sessions.map((session) => session.dispose()));
  }
  expect(partly).toBeGreaterThan(5);
});

test('an infinity that an activation has dropped does not come back from the spare lanes', async () => {
  const program = graphOf(1, ({ op, weights }, x) => {
    const wide = op('Relu', [op('Conv', [x, weights([10, 1, 1, 1], () => 1)])]);
    const grouped = op('Relu', [op('Conv', [wide, weights([10, 2, 1, 1], () => 1)], { group: 5 })]);
    return op(
      'Add',
      [wide, grouped].map((each) => op('Conv', [each, weights([16, 10, 3, 3], () => 1)])),
    );
  });
  const x = noise(1, [1, 1, 9, 9]);
  await expectAgreement(
    poisonedEngine(TARGETS.relaxed),
    { program, x: { ...x, data: x.data.with(40, -Infinity) } },
    1e-5,
  );
});
