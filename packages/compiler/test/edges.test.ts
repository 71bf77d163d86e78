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

const kindsIn = async (graph) => (await schedule(graph.finish())).kernels.map((kernel) => kernel.op ?? kernel.kind);

/** Attention from the input `x` to the input `source`. `mask` gets the tools and the scores. */
function attention(mask, gain = 1) {
  const tools = drawing(1);
  const { graph, op, constant, output } = tools;
  const [x, source] = ['x', 'source'].map((name) =>
    op('MatMul', [graph.input(name, ['n', `${name} tokens`, 4]), constant([4, 4], -gain, gain)]),
  );
  const scores = op('MatMul', [x, op('Transpose', [source], { perm: [0, 2, 1] })]);
  output('y', op('MatMul', [op('Softmax', [mask(tools, scores)], { axis: 2 }), source]), 3);
  return graph;
}

test('a mask whose free last axis is 1 is repeated for every key', async () => {
  const graph = attention(({ graph, op }, scores) =>
    op('Add', [scores, graph.input('mask', ['n', 'rows', 'columns'])]),
  );
  const source = noise(2, [2, 11, 4]);
  const mask = { type: 'float32', shape: [2, 3, 1], data: Float32Array.of(0, -3e38, 1, 2, 0, -3e38) };
  await agrees(graph, [2, 3, 4], { source, mask });
  await agrees(graph, [2, 3, 4], { source, mask: noise(3, [2, 1, 11]) });
  expect(await kindsIn(graph)).toContain('attention');
});

test.for([1, 2])('a mask with a free axis for two heads may have %i', async (heads) => {
  const { graph, op, constant, output } = drawing(1);
  const split = op('Reshape', [op('MatMul', [graph.input('x', ['n', 3, 4]), constant([4, 4])]), [0, 0, 2, 2]]);
  const [rows, columns] = [
    [0, 2, 1, 3],
    [0, 2, 3, 1],
  ].map((perm) => op('Transpose', [split], { perm }));
  const scores = op('Add', [op('MatMul', [rows, columns]), graph.input('mask', ['heads', 3, 3])]);
  output('y', op('MatMul', [op('Softmax', [scores]), rows]), 4);
  await agrees(graph, [3, 3, 4], { mask: noise(2, [heads, 3, 3]) });
  expect(await kindsIn(graph)).toContain('attention');
});

test('a fill of −1e9 takes the place of large scores', async () => {
  const filled = Uint8Array.of(1, 1, 1, 1, 1, 1);
  const graph = attention(
    ({ graph, op }, scores) => op('Where', [graph.constant(filled, [2, 3], 'bool'), -1e9, scores]),
    9,
  );
  await agrees(graph, [2, 2, 4], { source: noise(2, [2, 3, 4]) });
  expect(await kindsIn(graph)).toContain('attention');
});

test('attention to no keys gives zeros', async () => {
  const session = await poisonedEngine(TARGETS.relaxed, 2).open(attention((_, scores) => scores).finish());
  const { y } = await session.run({ x: noise(1, [2, 3, 4]), source: noise(2, [2, 0, 4]) }, ['y']);
  expect([y.shape, y.data]).toEqual([[2, 3, 4], new Float32Array(24)]);
});

test.for([1, 2, 3, 6])(
  'a crop may start at or past a free length, and be joined, padded and scaled: %i',
  async (tokens) => {
    const { graph, op, constant, output } = drawing(1);
    const x = op('MatMul', [graph.input('x', ['n', 'tokens', 4]), constant([4, 4])]);
    const tail = op('MatMul', [op('Slice', [x, [2], [2 ** 31], [1]]), constant([4, 4])]);
    const planes = op('Transpose', [tail], { perm: [0, 2, 1] });
    output('tail', op('Mul', [tail, op('ReduceMean', [x], { axes: [1] })]), 3);
    output('joined', op('MatMul', [op('Concat', [tail, x, tail], { axis: 1 }), constant([4, 4])]), 3);
    output('padded', op('Conv', [op('Pad', [planes, [0, 0, 1, 0, 0, 2]]), constant([4, 4, 3])]), 3);
    output('stepped', op('Slice', [x, [2], [-1], [1], [2]]), 3);
    await agrees(graph, [2, tokens, 4]);
    expect((await kindsIn(graph)).join()).not.toMatch(/Slice|Concat|Pad/);
  },
);

test.for([
  ['a quotient', (op, x) => op('Floor', [op('Div', [x, 41])])],
  ['a quotient of maps', (op, x) => op('Floor', [op('Div', [op('Mul', [x, 3]), op('Max', [x, 1])])])],
  ['a sum and a product', (op, x) => op('Cast', [op('Flatten', [op('Mul', [op('Sub', [x, 7]), 0.1])])], { to: 6 })],
  ['a comparison', (op, x) => op('Less', [op('Div', [x, 47]), 1])],
])('an operator with steps gets just the number that is written: %s', async ([, step]) => {
  const { graph, op, output } = drawing(1);
  const x = op('MaxPool', [graph.input('x', [1, 4, 16, 16])], { kernel_shape: [1, 1] });
  output('y', op('Reshape', [op('Cast', [step(op, x)], { to: 1 }), [-1]]), 1);
  const whole = { type: 'float32', shape: [1, 4, 16, 16], data: new Float32Array(1024).map((_, i) => i) };
  await expectAgreement(poisonedEngine(TARGETS.relaxed), { program: graph.finish(), x: whole }, 0);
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

test('a large matrix is not repeated for each of 4,096 groups', async () => {
  const { graph, op, constant, output } = drawing(1);
  const wide = op('Pad', [graph.input('x', [1, 4, 2, 2]), [0, 0, 0, 0, 0, 2 ** 20 - 4, 0, 0]]);
  const groups = op('Transpose', [op('Reshape', [wide, [1, 4096, 256, 4]])], { perm: [0, 3, 1, 2] });
  output('y', op('MatMul', [groups, constant([256, 1024])]), 4);
  const { kernels } = await schedule(graph.finish());
  expect(kernels.flatMap(({ filters }) => filters?.weights.shape ?? [])).toEqual([256, 1024]);
});
