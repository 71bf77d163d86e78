// What the compiler takes from a graph, and what it leaves to reference operators or refuses.
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { readOnnx } from '../../formats/src/onnx/read';
import { drawing, noise } from './drawing';
import { poisonedEngine } from './poison';
import { engineFor, expectAgreement, TARGETS } from './support';

const engine = engineFor(TARGETS.relaxed);
const FIXED = [1, 6, 4, 5];
const FREE = ['n', 6, 'h', 'w'];

/** `build` gets terse tools, and the output of one convolution. A list among an operator's inputs is int64. */
function network(shape, build, rank = 1) {
  const { graph, constant, output } = drawing(1);
  const named = (inputs) => inputs.map((input) => (Array.isArray(input) ? graph.integers(input) : input));
  const op = (type, inputs, attributes) => graph.op(type, named(inputs), attributes);
  const split = (inputs, axis, count) => graph.opWithOutputs('Split', named(inputs), { axis }, count);
  const float = (value) => graph.constant(Float32Array.of(value), []);
  const int = (value) => graph.constant(BigInt64Array.of(BigInt(value)), []);
  const lengthOf = (x, axis) => op('Unsqueeze', [op('Gather', [op('Shape', [x]), int(axis)]), [0]]);
  const conv = (x, outputs, inputs = 6, attributes = {}) =>
    op('Conv', [x, constant([outputs, inputs, 1, 1])], attributes);
  const x = conv(graph.input('x', shape), 6);
  output('y', build({ graph, op, split, constant, float, int, lengthOf, conv }, x), rank);
  return graph.finish();
}

/** Each gives the rank of its output, and the way to it. */
const TAILS = {
  "an SSD's heads": [
    3,
    ({ op, conv, lengthOf }, x) => {
      const heads = [conv(x, 8), conv(x, 12, 6, { strides: [2, 2] })].map((head) => {
        const rows = op('Transpose', [head], { perm: [0, 2, 3, 1] });
        return op('Reshape', [rows, op('Concat', [lengthOf(rows, 0), [-1], [4]], { axis: 0 })]);
      });
      return op('Softmax', [op('Concat', heads, { axis: 1 })], { axis: 2 });
    },
  ],
  "YOLOv8's decoding": [
    3,
    ({ op, conv, split, float, constant }, x) => {
      const levels = [x, op('MaxPool', [x], { kernel_shape: [2, 2] })].map((level) =>
        op('Reshape', [op('Concat', [conv(level, 12), conv(level, 3)], { axis: 1 }), [0, 15, -1]]),
      );
      const [bins, classes] = split([op('Concat', levels, { axis: 2 }), [12, 3]], 1, 2);
      const chances = op('Softmax', [op('Transpose', [op('Reshape', [bins, [0, 4, 3, -1]])], { perm: [0, 2, 1, 3] })], {
        axis: 1,
      });
      const [near, far] = split([op('Reshape', [conv(chances, 1, 3), [0, 4, -1]])], 1, 2);
      const centres = op('Div', [op('Add', [op('Sub', [constant([1, 2, 1]), near]), far]), float(2)]);
      return op('Concat', [centres, op('Sigmoid', [classes])], { axis: 1 });
    },
  ],
  "YOLOv5's decoding, with a grid made from the shape": [
    5,
    ({ op, split, float, int, lengthOf }, x) => {
      const shape = op('Concat', [lengthOf(x, 0), [2, 3], lengthOf(x, 2), lengthOf(x, 3)], { axis: 0 });
      const cells = op('Sigmoid', [op('Transpose', [op('Reshape', [x, shape])], { perm: [0, 1, 3, 4, 2] })]);
      const [across, size] = split([cells, [1, 2]], 4, 2);
      const columns = op('Cast', [op('Range', [int(0), op('Gather', [op('Shape', [x]), int(-1)]), int(1)])], { to: 1 });
      const grid = op('Expand', [op('Unsqueeze', [columns, [1]]), op('Shape', [across])]);
      return op('Concat', [op('Add', [across, grid]), op('Pow', [op('Mul', [size, float(2)]), float(2)])], {
        axis: -1,
      });
    },
  ],
  'a slice whose ends come from the channels': [
    4,
    ({ op, conv, lengthOf }, x) =>
      conv(op('Slice', [x, [0], op('Div', [op('Add', [lengthOf(x, 1), [1]]), [2]]), [1]]), 2, 3),
  ],
  'a flatten by a computed shape': [
    2,
    ({ op, constant, lengthOf }, x) => {
      const flat = op('Reshape', [op('GlobalAveragePool', [x]), op('Concat', [lengthOf(x, 0), [-1]], { axis: 0 })]);
      return op('Softmax', [op('MatMul', [flat, op('Transpose', [constant([3, 6])])])]);
    },
  ],
  'squeeze-and-excite by dense layers': [
    4,
    ({ op, constant }, x) => {
      const weights = op('Sigmoid', [
        op('Gemm', [op('ReduceMean', [x], { axes: [2, 3], keepdims: 0 }), constant([6, 6])]),
      ]);
      return op('Mul', [x, op('Unsqueeze', [weights, [2, 3]])]);
    },
  ],
  'an embedding of unit length': [
    2,
    ({ op, float }, x) => {
      const vector = op('Squeeze', [op('GlobalMaxPool', [x]), [2, 3]]);
      const length = op('Clip', [op('ReduceL2', [vector], { axes: [1] }), float(1e-6)]);
      return op('Div', [vector, op('Expand', [length, op('Shape', [vector])])]);
    },
  ],
  'slices that go backwards and past the end': [
    4,
    ({ op }, x) => op('Slice', [x, [-1, 1, 9], [-99, 99, 0], [3, 2, 1], [-2, 2, -1]]),
  ],
  'a gather and reductions': [
    2,
    ({ op }, x) =>
      op('ReduceMax', [op('ReduceSum', [op('Gather', [x, [4, -1, 0]], { axis: 1 }), [2]], { keepdims: 0 })], {
        axes: [1],
        keepdims: 0,
      }),
  ],
  'work across the batch': [2, ({ op }, x) => op('Softmax', [op('Reshape', [x, [-1, 2]])], { axis: 0 })],
  'a broadcast along the width': [4, ({ op, constant }, x) => op('Relu', [op('Add', [x, constant([5])])])],
  'plain maths': [4, ({ op }, x) => op('Div', [op('Tanh', [op('Neg', [x])]), op('Sqrt', [op('Exp', [x])])])],
  'a choice by equality': [
    4,
    ({ op, graph }, x) => {
      const ones = op('Cast', [op('Add', [op('ConstantOfShape', [[4]]), graph.constant(Float32Array.of(1.5))])], {
        to: 7,
      });
      return op('Expand', [
        op('GlobalMaxPool', [x]),
        op('Where', [op('Equal', [[-1, -1, 2, 3], [-1]]), ones, [-1, -1, 2, 3]]),
      ]);
    },
  ],
  'quantisation in the tail': [
    2,
    ({ op, graph, float }, x) => {
      const grid = [float(0.25), graph.constant(Int8Array.of(-3), [], 'int8')];
      return op('DequantizeLinear', [op('QuantizeLinear', [op('Reshape', [x, [-1, 3]]), ...grid]), ...grid]);
    },
  ],
};

test.each(Object.keys(TAILS))('it agrees with ONNX Runtime on %s', async (name) => {
  const [[rank, build], engine] = [TAILS[name], poisonedEngine(TARGETS.relaxed)];
  await expectAgreement(engine, { program: network(FIXED, build, rank), x: noise(1, FIXED) }, 1e-5, 'fixed');
  await expectAgreement(engine, { program: network(FREE, build, rank), x: noise(2, [3, 6, 3, 5]) }, 1e-5, 'free');
});

const PADS = [0, 0, 1, 1, 0, 0, 1, 1];
test.each([
  ['a dilated pool', FIXED, ({ op }, x) => op('MaxPool', [x], { kernel_shape: [2, 2], dilations: [2, 2] })],
  [
    'a convolution whose channels are the height',
    FREE,
    ({ op, conv }, x) => conv(op('Transpose', [x], { perm: [0, 2, 1, 3] }), 2, 4),
  ],
  ['filters that are computed', FIXED, ({ op }, x) => op('Conv', [x, x])],
  ['padding with the edge', FIXED, ({ op }, x) => op('Pad', [x, PADS], { mode: 'edge' })],
  [
    'a cubic resize',
    FREE,
    ({ op, graph }, x) => op('Resize', [x, '', graph.constant(Float32Array.of(1, 1, 2, 2))], { mode: 'cubic' }),
  ],
  [
    'a dense layer on a map of any size',
    FREE,
    ({ op, constant }, x) => op('Unsqueeze', [op('MatMul', [op('Flatten', [x]), constant([120, 2])]), [2, 3]]),
  ],
])('a form that has no kernel of its own runs between those that have: %s', async (_, shape, build) => {
  const program = network(shape, (tools, x) => tools.op('Relu', [build(tools, x)]), 4);
  await expectAgreement(poisonedEngine(TARGETS.relaxed), { program, x: noise(1, FIXED) }, 1e-5);
});

test.each([
  ['"Bernoulli". It stops at the Bernoulli that gives "', FIXED, ({ op }, x) => op('Bernoulli', [x])],
  ['so much work in reference operators', FREE, ({ op, conv }, x) => conv(op('Cos', [x]), 2)],
  ['so large a constant', FIXED, ({ op }, x) => op('Add', [x, op('ConstantOfShape', [[2 ** 20, 2 ** 10, 1, 1]])])],
  ['most of all Conv', [1, 6, 60, 60], ({ op }, x) => op('Conv', [x, x], { pads: [9, 9, 9, 9] })],
])('it refuses what it does not cover: %s', async (reason, shape, build) => {
  await expect(engine.open(network(shape, build))).rejects.toMatchObject({
    code: 'unsupported-model',
    reason: expect.stringContaining(reason),
  });
});

test.each([
  ['a layer has no output', ({ op }, x) => op('MaxPool', [x], { kernel_shape: [3, 3] })],
  ['differ in size', ({ op }, x) => op('Concat', [x, op('MaxPool', [x], { kernel_shape: [2, 2] })], { axis: 1 })],
  ['cannot take the shape', ({ op }, x) => op('Reshape', [x, [-1, 7]])],
])('a picture of the wrong size is an error: %s', async (reason, build) => {
  const session = await engine.open(network(FREE, build));
  const failure = { code: 'tensor-mismatch', reason: expect.stringContaining(reason) };
  await expect(session.run({ x: noise(1, [1, 6, 2, 2]) }, ['y'])).rejects.toMatchObject(failure);
});

test('a convolution follows a Transpose', async () => {
  const build = ({ op, conv }, x) => conv(op('Relu', [op('Transpose', [x], { perm: [0, 1, 3, 2] })]), 2);
  await expectAgreement(engine, { program: network(FIXED, build, 4), x: noise(1, FIXED) }, 1e-5);
});

test('a division by zero is not folded into the weights before it', async () => {
  const build = ({ op, conv, float }, x) => conv(op('Tanh', [op('Div', [x, float(0)])]), 2);
  await expectAgreement(engine, { program: network(FIXED, build, 4), x: noise(1, FIXED) }, 1e-5);
});

test('"VALID" overrides the pads beside it, as in ONNX Runtime', async () => {
  const attributes = { kernel_shape: [2, 2], auto_pad: 'VALID', pads: [1, 1, 1, 1] };
  const program = network(FIXED, ({ op }, x) => op('MaxPool', [x], attributes), 4);
  await expectAgreement(engine, { program, x: noise(1, FIXED) }, 1e-5);
});

test('a branch that no output reads may hold anything, and one that the caller does not ask for is not run', async () => {
  const { graph, output } = drawing(1);
  const x = graph.input('x', ['n', 1, 'h', 'w']);
  graph.op('Bernoulli', [x]);
  output('small', graph.op('Relu', [x]), 4);
  output('large', graph.op('MaxPool', [x], { kernel_shape: [9, 9] }), 4);
  const session = await engine.open(graph.finish());
  const feeds = { x: { type: 'float32', shape: [1, 1, 1, 2], data: Float32Array.of(-1, 2) } };
  expect(await session.run(feeds, ['small'])).toEqual({ small: { ...feeds.x, data: Float32Array.of(0, 2) } });
  await expect(session.run(feeds, ['large'])).rejects.toThrow('a layer has no output');
});

test('it refuses a model of reference operators alone', async () => {
  const { graph, output } = drawing(1);
  output('y', graph.op('Softmax', [graph.input('x', FIXED)]), 4);
  await expect(engine.open(graph.finish())).rejects.toThrow('no layer on feature maps');
});

test('runs that overlap do not disturb one another', async () => {
  const session = await engine.open(network(FREE, (_, x) => x, 4));
  const runs = [1, 2, 3].map((seed) => () => session.run({ x: noise(seed, [seed, 6, 4, 5]) }, ['y']));
  const together = await Promise.all(runs.map((run) => run()));
  for (const [index, run] of runs.entries()) expect(await run()).toEqual(together[index]);
});

test('a batch that is too large to go through at once gives each item its own result', async () => {
  const program = network(FREE, ({ conv }, x) => conv(x, 2), 4);
  await expectAgreement(engine, { program, x: noise(1, [5, 6, 300, 300]) }, 1e-5);
});

test('an empty batch gives empty outputs', async () => {
  const session = await engine.open(network(FREE, (_, x) => x, 4));
  expect((await session.run({ x: noise(1, [0, 6, 4, 5]) }, ['y'])).y.shape).toEqual([0, 6, 4, 5]);
});

test('a model that fixes its batch at 1 takes a batch, item by item', async () => {
  const { graph, constant } = drawing(1);
  const flat = graph.op('Reshape', [
    graph.op('Conv', [graph.input('x', FIXED), constant([2, 6, 1, 1])]),
    graph.integers([1, 8, 5]),
  ]);
  graph.output('y', graph.op('Softmax', [flat]), [1, 8, 5]);
  const session = await engine.open(graph.finish());
  const [x, item] = [noise(1, [2, 6, 4, 5]), 120];
  const second = await session.run({ x: { ...x, shape: FIXED, data: x.data.slice(item) } }, ['y']);
  const { y } = await session.run({ x }, ['y']);
  expect([session.batched, y.shape, y.data.slice(40)]).toEqual([true, [2, 8, 5], second.y.data]);
});

test("a session lets go of the model's file", async () => {
  setFlagsFromString('--expose-gc');
  async function open() {
    const [rank, build] = TAILS["YOLOv8's decoding"];
    const bytes = network(FIXED, build, rank).bytes.slice();
    return { session: await engine.open((await readOnnx({ bytes }, {})).runnable), file: new WeakRef(bytes.buffer) };
  }
  const { session, file } = await open();
  // The JIT may hold a closure while it works on it.
  const isCollected = async () => {
    await setImmediate();
    runInNewContext('gc')();
    return file.deref() === undefined;
  };
  await expect.poll(isCollected, { timeout: 30_000, interval: 200 }).toBe(true);
  expect((await session.run({ x: noise(1, FIXED) }, ['y'])).y.shape).toEqual([1, 5, 32]);
});

test.each([1, 3, 4, 6, 9])('a channels-last input of %i channels is read as it lies', async (channels) => {
  const { graph, constant, output } = drawing(channels);
  const planes = graph.op('Transpose', [graph.input('x', ['n', 'h', 'w', channels])], { perm: [0, 3, 1, 2] });
  output('y', graph.op('Conv', [planes, constant([5, channels, 3, 3])], { pads: [1, 1, 1, 1] }), 4);
  await expectAgreement(
    engineFor(TARGETS.relaxed, 2),
    { program: graph.finish(), x: noise(1, [2, 7, 5, channels]) },
    5e-5,
  );
});
