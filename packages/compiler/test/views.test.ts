// Graphs that view their maps in other ways than [N,C,H,W].
import { expect, test } from 'vitest';
import { schedule } from '../src/schedule/schedule';
import { drawing, errorOf, noise } from './drawing';
import { poisonedEngine } from './poison';
import { randomTransformer } from './random-transformer';
import { randomViews } from './random-views';
import { engineFor, expectAgreement, oracle, seeds, TARGETS } from './support';

const LONG = { timeout: 600_000 };
const FORMS = Object.keys(TARGETS);
const opsOf = async (program) => (await schedule(program)).kernels.map((kernel) => kernel.op ?? kernel.kind);

test.for(FORMS)(
  'random transformers agree with ONNX Runtime in %s SIMD, and their attention is fused',
  LONG,
  async (form) => {
    for (const seed of seeds(10, form === 'plain' ? 0 : 1)) {
      const network = randomTransformer(seed);
      await expectAgreement(poisonedEngine(TARGETS[form], 1 + (seed % 3), seed >> 3), network, 2e-4, `seed ${seed}`);
      expect(
        (await opsOf(network.program)).filter((op) => /^(MatMul|Softmax|Erf|ReduceMean)$/.test(op)),
        `seed ${seed}`,
      ).toEqual([]);
    }
  },
);

test.for(FORMS)('random shuffles and resamplings agree with ONNX Runtime in %s SIMD, as layers', LONG, async (form) => {
  for (const seed of seeds(20, form === 'plain' ? 2 : 3)) {
    const network = randomViews(seed);
    await expectAgreement(poisonedEngine(TARGETS[form], 1 + (seed % 3), seed >> 3), network, 1e-4, `seed ${seed}`);
    expect(
      (await opsOf(network.program)).filter((op) => /Conv|Resize|Depth|Norm|Softmax|MatMul/.test(op)),
      `seed ${seed}`,
    ).toEqual([]);
  }
});

test('one session takes sequences of any length and batch, even empty ones', async () => {
  const { graph, constant, output } = drawing(1);
  const x = graph.op('MatMul', [graph.input('x', ['n', 'tokens', 8]), constant([8, 8])]);
  const scores = graph.op('MatMul', [x, graph.op('Transpose', [x], { perm: [0, 2, 1] })]);
  output('y', graph.op('MatMul', [graph.op('Softmax', [scores], { axis: 2 }), x]), 3);
  const program = graph.finish();
  const [ours, theirs] = [await engineFor(TARGETS.relaxed, 2).open(program), await oracle.open(program)];
  for (const shape of [
    [1, 1],
    [3, 7],
    [2, 130],
    [1, 8],
    [0, 5],
    [2, 0],
  ]) {
    const feeds = { x: noise(1, [...shape, 8]) };
    const [{ y }, { y: expected }] = [await ours.run(feeds, ['y']), await theirs.run(feeds, ['y'])];
    expect(y.shape).toEqual(expected.shape);
    expect(errorOf(y.data, expected.data)).toBeLessThan(1e-5);
  }
});

test.for([1, 2, 3, 4, 5, 6])('products of two maps are layers, with any work between them: seed %i', async (seed) => {
  const { graph, between, constant, output } = drawing(seed);
  const [heads, depth, tokens] = [between(1, 3), between(1, 18), between(2, 40)];
  const x = graph.input('x', ['n', tokens, 5]);
  function project(perm) {
    const split = graph.op('Reshape', [
      graph.op('MatMul', [x, constant([5, heads * depth])]),
      graph.integers([0, 0, heads, depth]),
    ]);
    return graph.op('Transpose', [split], { perm });
  }
  const [rows, columns] = [
    [0, 2, 1, 3],
    [0, 2, 3, 1],
  ];
  const weights = graph.op('Softmax', [graph.op('Tanh', [graph.op('MatMul', [project(rows), project(columns)])])]);
  output('y', graph.op('MatMul', [weights, project(rows)]), 4);
  output('gram', graph.op('MatMul', [project(columns), project(rows)]), 4);
  const program = graph.finish();
  await expectAgreement(
    poisonedEngine(TARGETS.relaxed, 1 + (seed % 3), seed),
    { program, x: noise(seed, [2, tokens, 5]) },
    5e-5,
  );
  expect((await opsOf(program)).filter((op) => /product|MatMul|Softmax/.test(op))).toEqual([
    'product',
    'product',
    'product',
  ]);
});

/** Reshapes [a,b,4] to the shape of another input, whose lengths have these names. */
function reshapedLike(names) {
  const { graph, constant, output } = drawing(1);
  const x = graph.op('MatMul', [graph.input('x', ['a', 'b', 4]), constant([4, 4])]);
  const shape = graph.op('Shape', [graph.input('like', [...names, 4])]);
  output('y', graph.op('MatMul', [graph.op('Reshape', [x, shape]), constant([4, 4])]), 3);
  return graph.finish();
}

test("a reshape to another input's lengths moves the elements", async () => {
  const network = { program: reshapedLike(['c', 'd']), x: noise(1, [2, 3, 4]), others: { like: noise(1, [3, 2, 4]) } };
  await expectAgreement(engineFor(TARGETS.relaxed), network, 1e-5);
});

test('it is free if the model declares them equal, and each run checks that they are', async () => {
  const [program, engine] = [reshapedLike(['a', 'b']), engineFor(TARGETS.relaxed)];
  expect(await opsOf(program)).not.toContain('Reshape');
  await expectAgreement(engine, { program, x: noise(1, [2, 3, 4]), others: { like: noise(1, [2, 3, 4]) } }, 1e-5);
  const run = (await engine.open(program)).run({ x: noise(1, [2, 3, 4]), like: noise(1, [3, 2, 4]) }, ['y']);
  await expect(run).rejects.toMatchObject({ code: 'tensor-mismatch' });
});

/** As ONNX Runtime's dynamic quantiser writes a layer. */
function dynamic(seed, isConv) {
  const { graph, between, constant, output } = drawing(seed);
  const [inputs, outputs, limit] = [between(1, 40), between(1, 20), seed % 2 ? 64 : 127];
  const shape = isConv ? [outputs, inputs, 3, 3] : [inputs, outputs];
  const weights = Int8Array.from(noise(seed, shape, -limit, limit).data);
  const size = isConv ? [inputs, 6, 5] : [between(1, 30), inputs];
  const [codes, scale, zero] = graph.opWithOutputs('DynamicQuantizeLinear', [graph.input('x', ['n', ...size])], {}, 3);
  const operands = [codes, graph.constant(weights, shape, 'int8'), zero];
  const sums = isConv ? graph.op('ConvInteger', operands, { pads: [1, 1, 1, 1] }) : graph.op('MatMulInteger', operands);
  const scales = graph.op('Mul', [scale, constant(isConv ? [] : [outputs], 0.005, 0.01)]);
  output('y', graph.op('Mul', [graph.op('Cast', [sums], { to: 1 }), scales]), size.length + 1);
  return { program: graph.finish(), x: noise(seed, [between(1, 3), ...size], -(seed % 3), 2) };
}

test.for(FORMS)('dynamic int8 agrees with ONNX Runtime in %s SIMD', async (form) => {
  for (let seed = 1; seed <= 12; seed++) {
    const network = dynamic(seed, seed > 6);
    await expectAgreement(poisonedEngine(TARGETS[form], 1 + (seed % 3), seed), network, 1e-5, `seed ${seed}`);
    expect(await opsOf(network.program)).toEqual(['import', 'quantise', 'conv', 'export']);
  }
});

test('a reshape that swaps a free height and width moves the elements', async () => {
  const { graph, constant, output } = drawing(1);
  const conv = (x) => graph.op('Conv', [x, constant([2, 2, 3, 3])], { pads: [1, 1, 1, 1] });
  const x = conv(graph.input('x', ['n', 2, 'h', 'w']));
  output(
    'y',
    conv(graph.op('Reshape', [x, graph.op('Gather', [graph.op('Shape', [x]), graph.integers([0, 1, 3, 2])])])),
    4,
  );
  await expectAgreement(poisonedEngine(TARGETS.relaxed), { program: graph.finish(), x: noise(1, [1, 2, 3, 5]) }, 1e-5);
});

test.for([[[]], [['all']]])(
  'after the last attention, a classifier computes only its first token, unless it gives %j',
  async ([more]) => {
    const { graph, op, constant, output } = drawing(1);
    const dense = (x, inputs, outputs) =>
      op('Add', [op('MatMul', [x, constant([inputs, outputs])]), constant([outputs])]);
    const x = dense(graph.input('x', ['n', 'tokens', 6]), 6, 6);
    const weights = op('Softmax', [op('MatMul', [x, op('Transpose', [x], { perm: [0, 2, 1] })])]);
    const mixed = op('Add', [x, dense(op('MatMul', [weights, x]), 6, 6)]);
    const normalised = op('LayerNormalization', [mixed, constant([6])]);
    const all = op('Add', [mixed, dense(op('Tanh', [dense(normalised, 6, 9)]), 9, 6)]);
    output('y', dense(op('Gather', [all, graph.constant(BigInt64Array.of(0n), [])], { axis: 1 }), 6, 3), 2);
    for (const name of more) output(name, all, 3);
    const program = graph.finish();
    await expectAgreement(poisonedEngine(TARGETS.relaxed, 2), { program, x: noise(1, [3, 7, 6]) }, 1e-5);
    const rows = (await schedule(program)).kernels
      .filter(({ kind }) => kind === 'conv')
      .map(({ output }) => output.shape[2]);
    expect(rows.filter((length) => length === 1)).toHaveLength(more.length > 0 ? 1 : 4);
  },
);
