// Valid graphs and inputs at the edges of what the compiler lowers.
import { expect, test } from 'vitest';
import { schedule } from '../src/schedule/schedule';
import { drawing, noise } from './drawing';
import { poisonedEngine } from './poison';
import { expectAgreement, TARGETS } from './support';

const agrees = (graph, shape, others = {}) =>
  expectAgreement(poisonedEngine(TARGETS.relaxed, 2, 1), { program: graph.finish(), x: noise(1, shape), others }, 1e-5);

test('a row of scores that two masks fill has even weights', async () => {
  const { graph, constant, output } = drawing(1);
  const x = graph.op('MatMul', [graph.input('x', ['n', 3, 4]), constant([4, 4])]);
  const least = graph.constant(Float32Array.of(-3.4028234e38), []);
  const fill = (scores, mask) =>
    graph.op('Where', [graph.constant(Uint8Array.from(mask), [3, 3], 'bool'), least, scores]);
  const scores = graph.op('MatMul', [x, graph.op('Transpose', [x], { perm: [0, 2, 1] })]);
  const masked = fill(fill(scores, [1, 1, 1, 0, 0, 1, 0, 0, 0]), [1, 1, 1, 0, 0, 0, 1, 0, 0]);
  output('y', graph.op('MatMul', [graph.op('Softmax', [masked], { axis: 2 }), x]), 3);
  await agrees(graph, [2, 3, 4]);
  expect((await schedule(graph.finish())).kernels.map(({ kind }) => kind)).toContain('attention');
});

test('tokens are joined to an input that has none', async () => {
  const { graph, constant, output } = drawing(1);
  const x = graph.op('MatMul', [graph.input('x', ['n', 'tokens', 4]), constant([4, 4])]);
  const all = graph.op('Concat', [graph.input('past', ['n', 'earlier', 4]), x], { axis: 1 });
  output('y', graph.op('MatMul', [all, constant([4, 4])]), 3);
  await agrees(graph, [2, 3, 4], { past: noise(1, [2, 0, 4]) });
});

test('one branch runs while another has an empty input', async () => {
  const { graph, constant, output } = drawing(1);
  output('none', graph.op('MatMul', [graph.input('x', ['n', 4]), constant([4, 4])]), 2);
  output('some', graph.op('MatMul', [graph.input('other', ['m', 'tokens', 4]), constant([4, 4])]), 3);
  await agrees(graph, [0, 4], { other: noise(1, [2, 3, 4]) });
});

test('an input with a free number of channels takes that of its first layer', async () => {
  const { graph, constant, output } = drawing(1);
  output('y', graph.op('Conv', [graph.input('x', ['n', 'c', 'h', 'w']), constant([4, 3, 1, 1])]), 4);
  await agrees(graph, [2, 3, 5, 5]);
  await expect(agrees(graph, [2, 2, 5, 5])).rejects.toMatchObject({ code: 'tensor-mismatch' });
});

const HOSTILE = {
  'a padding of 2^31 channels': ({ graph }, x) => graph.op('Pad', [x, graph.integers([0, 0, 0, 0, 0, 2 ** 31, 0, 0])]),
  'a transposed convolution that is nearly all gaps': ({ graph, constant }, x) =>
    graph.op('ConvTranspose', [x, constant([4, 4, 128, 128])], { dilations: [128, 128] }),
  'a value that is doubled and halved 50 times': ({ graph }, x) => {
    const halve = (value) => graph.op('Slice', [value, ...[0, 1, 0].map((each) => graph.integers([each]))]);
    return Array.from({ length: 50 }).reduce((value) => halve(graph.op('Concat', [value, value], { axis: 0 })), x);
  },
};

test.for(Object.keys(HOSTILE))('%s is left to reference operators at once', async (name) => {
  const tools = drawing(1);
  const { graph, constant, output } = tools;
  const x = graph.op('Conv', [graph.input('x', [1, 4, 2, 2]), constant([4, 4, 1, 1])]);
  output('y', graph.op('Relu', [HOSTILE[name](tools, x)]), 4);
  expect((await schedule(graph.finish())).kernels.at(-1).op).toBe('Relu');
});
