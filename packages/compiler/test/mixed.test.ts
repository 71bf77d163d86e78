// Graphs in which reference operators run between layers.
import { expect, test } from 'vitest';
import { schedule } from '../src/schedule/schedule';
import { drawing, errorOf, noise } from './drawing';
import { poisonedEngine } from './poison';
import { randomMixed } from './random-mixed';
import { engineFor, expectAgreement, oracle, seeds, TARGETS } from './support';

test.for(Object.keys(TARGETS))('random ones agree with ONNX Runtime in %s SIMD', { timeout: 600_000 }, async (form) => {
  const counts = { segments: 0, inputs: 0 };
  for (const seed of seeds(24, form === 'plain' ? 0 : 1)) {
    const network = randomMixed(seed);
    await expectAgreement(poisonedEngine(TARGETS[form], 1 + (seed % 3), seed >> 3), network, 5e-5, `seed ${seed}`);
    const { kernels, inputs } = await schedule(network.program);
    if (kernels.filter(({ kind }) => kind === 'import').length > 2) counts.segments++;
    if (inputs.length > 1) counts.inputs++;
  }
  expect(Math.min(counts.segments, counts.inputs)).toBeGreaterThan(6);
});

/** Two convolutions of `side` × `side` over 64 channels, with a reference operator between them. */
function interrupted(side, batch = 1) {
  const { graph, constant } = drawing(side);
  const conv = (x) => graph.op('Conv', [x, constant([64, 64, side, side], -0.05, 0.05)], { auto_pad: 'SAME_UPPER' });
  graph.output('y', conv(graph.op('Cos', [conv(graph.input('x', [batch, 64, 32, 32]))])), [batch, 64, 32, 32]);
  return graph.finish();
}

test('a rare operator compiles if the convolutions outweigh it, for the number of threads', async () => {
  const x = noise(1, [1, 64, 32, 32]);
  await expectAgreement(engineFor(TARGETS.relaxed, 2), { program: interrupted(3), x }, 5e-5);
  const refusal = { code: 'unsupported-model', reason: expect.stringContaining('most of all Cos') };
  await expect(engineFor(TARGETS.relaxed, 2).open(interrupted(1))).rejects.toMatchObject(refusal);
  await expect(engineFor(TARGETS.relaxed, 16).open(interrupted(3))).rejects.toMatchObject(refusal);
});

test('a model that fixes its batch at 1 takes a batch through every segment', async () => {
  const feeds = { x: noise(1, [3, 64, 32, 32]) };
  const { y } = await (await engineFor(TARGETS.relaxed).open(interrupted(3))).run(feeds, ['y']);
  const { y: expected } = await (await oracle.open(interrupted(3, 3))).run(feeds, ['y']);
  expect(y.shape).toEqual(expected.shape);
  expect(errorOf(y.data, expected.data)).toBeLessThan(5e-5);
});

function withSecondInput() {
  const { graph, constant, output } = drawing(1);
  const conv = (name) => graph.op('Conv', [graph.input(name, [null, 3, 8, 8]), constant([4, 3, 3, 3])]);
  output('y', graph.op('Add', [conv('x'), conv('other')]), 4);
  return graph.finish();
}

test("a second input's batch is broadcast, or is a mismatch", async () => {
  const [program, x] = [withSecondInput(), noise(1, [3, 3, 8, 8])];
  const engine = engineFor(TARGETS.relaxed);
  await expectAgreement(engine, { program, x, others: { other: noise(2, [1, 3, 8, 8]) } }, 1e-5);
  const run = (await engine.open(program)).run({ x, other: noise(2, [2, 3, 8, 8]) }, ['y']);
  await expect(run).rejects.toMatchObject({ code: 'tensor-mismatch' });
});

test('a network of dense layers alone takes any number of rows', async () => {
  const { graph, constant, output } = drawing(1);
  output('y', graph.op('Gemm', [graph.input('x', ['n', 8]), constant([8, 4])]), 2);
  await expectAgreement(engineFor(TARGETS.relaxed), { program: graph.finish(), x: noise(1, [77, 8]) }, 1e-5);
});

test('an integer that a double would round is refused, not rounded', async () => {
  const { graph, constant, output } = drawing(1);
  const row = graph.op('Mod', [graph.input('id', ['n'], 'int64'), graph.integers([7])]);
  output('y', graph.op('MatMul', [graph.op('Gather', [constant([7, 4]), row]), constant([4, 4])]), 2);
  const session = await engineFor(TARGETS.relaxed).open(graph.finish());
  const run = session.run({ id: { type: 'int64', shape: [1], data: BigInt64Array.of(2n ** 60n + 1n) } }, ['y']);
  await expect(run).rejects.toThrow('past 2^53');
});
