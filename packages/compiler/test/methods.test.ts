// The ways to run a convolution that small random networks seldom reach.
import { expect, test } from 'vitest';
import { schedule } from '../src/schedule/schedule';
import { emit } from '../src/wasm/emit/emit';
import { drawing, errorOf, noise } from './drawing';
import { poisonedEngine } from './poison';
import { expectAgreement, imitated, oracle, TARGETS } from './support';

const BYTES = { 'plain SIMD': TARGETS.plain, 'signed bytes': imitated('int8'), 'unsigned bytes': imitated('uint8') };

async function convsOf(program, target) {
  const [{ stages }] = await emit(await schedule(program), target, false);
  return stages.map(({ layer }) => layer).filter(({ kind }) => kind === 'conv');
}

const dilated = ([down, across]) => ({ dilations: [down, across], pads: [down, across, down, across] });

/** A residual layer of 3×3. */
function floatLayer(shape, attributes) {
  const { graph, op, constant, output } = drawing(1);
  const x = graph.input('x', shape);
  const weights = [constant([shape[1], shape[1], 3, 3], -0.1, 0.1), constant([shape[1]])];
  output('y', op('Relu', [op('Add', [op('Conv', [x, ...weights], attributes), x])]), 4);
  return graph.finish();
}

test.for([
  [[2, 2], { winograd: 4 }, [2, 33, 17, 22]],
  [[4, 3], { winograd: 4 }, [1, 32, 29, 23]],
  [[2, 2], { winograd: 2 }, [2, 90, 8, 4]],
  [[12, 12], { clips: true }, [2, 35, 13, 16]],
  [[36, 5], { clips: true }, [3, 32, 3, 6]],
])('a dilation of %j runs as %j', async ([gaps, method, shape]) => {
  const program = floatLayer(['n', ...shape.slice(1)], dilated(gaps));
  expect(await convsOf(program, TARGETS.relaxed)).toMatchObject([method]);
  await expectAgreement(poisonedEngine(TARGETS.relaxed, 2), { program, x: noise(1, shape) }, 2e-5);
});

test.for([3, 120])('a dilation of %i takes any size, and a NaN reaches only the windows that hold it', async (gap) => {
  const program = floatLayer(['n', 32, 'h', 'w'], dilated([gap, gap]));
  expect(await convsOf(program, TARGETS.plain)).toMatchObject([gap < 4 ? { winograd: 4 } : { clips: true }]);
  const [ours, theirs] = [await poisonedEngine(TARGETS.plain, 3).open(program), await oracle.open(program)];
  for (const size of [
    [1, 1],
    [2, 14],
    [13, 5],
    [2, 125],
  ]) {
    const x = noise(1, [2, 32, ...size]);
    for (const data of [x.data, x.data.with(1, Number.NaN)]) {
      const [{ y }, { y: expected }] = await Promise.all(
        [ours, theirs].map((each) => each.run({ x: { ...x, data } }, ['y'])),
      );
      const marked = (values) => values.map((value) => (Number.isNaN(value) ? -1 : value));
      expect(errorOf(marked(y.data), marked(expected.data)), String(size)).toBeLessThan(2e-5);
    }
  }
});

/** Tools for a network whose scales are powers of two, so that a right engine agrees to the bit. */
function quantised(seed) {
  const tools = drawing(seed);
  const { graph, op, between } = tools;
  const bytes = (shape, type) =>
    graph.constant(Int8Array.from(noise(between(1, 999), shape, -128, 128).data), shape, type);
  function round(x, scale, zero = between(60, 200)) {
    const grid = [scale, graph.constant(Uint8Array.of(zero), [], 'uint8')];
    return op('DequantizeLinear', [op('QuantizeLinear', [x, ...grid]), ...grid]);
  }
  /** With any zero, and with one for each output channel if `axis` is given. */
  function weights(shape, type, axis) {
    const own = axis === undefined ? [] : [shape[axis]];
    const scales = graph.constant(new Float32Array(own[0] ?? 1).fill(2 ** -10), own);
    return op('DequantizeLinear', [bytes(shape, type), scales, bytes(own, type)], { axis: axis ?? 0 });
  }
  return { ...tools, bytes, round, weights };
}

test.for(Object.keys(BYTES))('weights with any zero work in integers, to the bit, in %s', async (form) => {
  const { graph, op, round, weights, output } = quantised(1);
  const conv = (x, filters, attributes) => round(op('Conv', [x, filters], attributes), 1 / 8);
  let x = round(graph.input('x', ['n', 3, 19, 120]), 1 / 64);
  x = conv(x, weights([10, 3, 3, 3], 'uint8'), { pads: [1, 1, 1, 1], strides: [2, 2] });
  x = conv(x, weights([37, 10, 1, 1], 'int8', 0), { strides: [1, 4] });
  x = conv(x, weights([12, 37, 2, 3], 'uint8', 0), { dilations: [7, 9], pads: [12, 9, 3, 9], strides: [2, 1] });
  output(
    'y',
    op('MatMul', [round(op('Transpose', [x], { perm: [0, 2, 3, 1] }), 1 / 4), weights([12, 5], 'uint8', 1)]),
    4,
  );
  const program = graph.finish();
  const integral = { input: { integers: expect.anything() } };
  expect(await convsOf(program, BYTES[form])).toMatchObject([
    integral,
    integral,
    { ...integral, clips: true },
    integral,
  ]);
  await expectAgreement(poisonedEngine(BYTES[form], 2), { program, x: noise(1, [2, 3, 19, 120]) }, 0);
});

test.for(Object.keys(BYTES))("so do the dynamic quantiser's uint8 weights, in %s", async (form) => {
  for (const attributes of [{ pads: [1, 1, 1, 1], strides: [2, 2] }, dilated([8, 8])]) {
    const { graph, op, bytes, output } = quantised(2);
    const [codes, scale, zero] = graph.opWithOutputs(
      'DynamicQuantizeLinear',
      [graph.input('x', ['n', 34, 9, 10])],
      {},
      3,
    );
    const sums = op('ConvInteger', [codes, bytes([11, 34, 3, 3], 'uint8'), zero, bytes([], 'uint8')], attributes);
    output('y', op('Mul', [op('Cast', [sums], { to: 1 }), op('Mul', [scale, 0.01])]), 4);
    const program = graph.finish();
    expect((await convsOf(program, BYTES[form]))[0].input.integers).toBeDefined();
    await expectAgreement(poisonedEngine(BYTES[form], 2), { program, x: noise(1, [2, 34, 9, 10], -1, 2) }, 1e-6);
  }
});

test.for(Object.keys(BYTES))('curves between roundings agree to the bit, in %s', async (form) => {
  const { graph, op, round, weights, output } = quantised(3);
  const conv = (x) => round(op('Conv', [x, weights([10, 10, 1, 1], 'int8')]), 1 / 32);
  const silu = (x) => round(op('Mul', [x, round(op('Sigmoid', [x]), 1 / 256, 0)]), 1 / 64, 20);
  const x = silu(conv(round(graph.input('x', ['n', 10, 9, 10]), 1 / 32)));
  const sum = round(op('Add', [silu(conv(x)), x]), 1 / 32);
  output('y', round(op('Tanh', [op('Mul', [conv(sum), 0.5])]), 1 / 128, 128), 4);
  await expectAgreement(
    poisonedEngine(BYTES[form]),
    { program: graph.finish(), x: noise(1, [2, 10, 9, 10], -4, 4) },
    0,
  );
});

test('a deep dense layer takes any number of tokens, in tiles of six and five', async () => {
  const { graph, op, constant, output } = drawing(1);
  output('y', op('MatMul', [graph.input('x', ['n', 'tokens', 200]), constant([200, 20])]), 3);
  for (const tokens of [1, 7, 16, 29])
    await expectAgreement(
      poisonedEngine(TARGETS.relaxed, 2),
      { program: graph.finish(), x: noise(1, [1, tokens, 200]) },
      1e-5,
    );
});
