import { drawing, noise } from './drawing';

const LEAST = -3.4028234663852886e38;

/** A random encoder or decoder, spelt as one exporter or another spells it. Its batch and lengths may be free. */
export function randomTransformer(seed) {
  const { graph, op, lengthOf, shapeOf, random, between, pick, constant, output } = drawing(seed);
  const [heads, depth] = [between(1, 4), pick([2, 5, 8, 12, 16])];
  const [width, batch, tokens, sources] = [heads * depth, between(1, 3), between(1, 45), between(1, 20)];
  const isFree = random() < 0.7;
  const dims = (name, length) => (isFree ? ['n', name] : [batch, length]);
  const dense = (x, inputs = width, outputs = width) =>
    op('Add', [
      constant([outputs]),
      op('MatMul', [x, constant([inputs, outputs], -2 / inputs ** 0.5, 2 / inputs ** 0.5)]),
    ]);
  const mean = (x) => op('ReduceMean', [x], { axes: [pick([-1, 2])] });

  const normalise = pick([
    (x) => op('LayerNormalization', [x, constant([width]), constant([width])]),
    function speltOut(x) {
      const centred = op('Sub', [x, op('ReduceMean', [x], { axes: [-1] })]);
      const variance = op('ReduceMean', [op('Pow', [centred, 2])], { axes: [-1] });
      return op('Mul', [op('Div', [centred, op('Sqrt', [op('Add', [variance, 1e-2])])]), constant([width])]);
    },
    (x) => op('Mul', [x, op('Reciprocal', [op('Sqrt', [op('Add', [mean(op('Mul', [x, x])), 1e-2])])])]),
    function asTensorFlow(x) {
      const centre = mean(x);
      const centred = op('Sub', [x, centre]);
      const factor = op('Mul', [
        op('Reciprocal', [op('Sqrt', [op('Add', [mean(op('Mul', [centred, centred])), 1e-2])])]),
        constant([width]),
      ]);
      return op('Add', [op('Mul', [x, factor]), op('Sub', [constant([width]), op('Mul', [centre, factor])])]);
    },
  ]);
  const activate = pick([
    (x) => op('Mul', [op('Mul', [x, op('Add', [op('Erf', [op('Div', [x, Math.SQRT2])]), 1])]), 0.5]),
    function withTanh(x) {
      const inner = op('Mul', [op('Add', [x, op('Mul', [op('Pow', [x, 3]), 0.044715])]), 0.7978846]);
      return op('Mul', [op('Mul', [x, 0.5]), op('Add', [op('Tanh', [inner]), 1])]);
    },
    (x) => op('Mul', [x, op('Sigmoid', [op('Mul', [x, 1.702])])]),
    (x) => op('Mul', [x, op('Tanh', [op('Softplus', [x])])]),
    (x) => op(pick(['Relu', 'Elu', 'Abs']), [x]),
  ]);

  const others = {};
  /** Later items are shorter, and one may have a gap or no token at all. */
  function paddingMask(name, length) {
    const kept = Array.from({ length: batch }, (_, item) => (item ? between(0, length) : length));
    const data = BigInt64Array.from({ length: batch * length }, (_, i) =>
      BigInt(i % length < kept[Math.floor(i / length)] && random() < 0.9),
    );
    others[name] = { type: 'int64', shape: [batch, length], data };
    return op('Unsqueeze', [graph.input(name, dims(`${name}Length`, length), 'int64'), [1, 2]]);
  }
  const additive = (mask) => op('Mul', [op('Sub', [1, op('Cast', [mask], { to: 1 })]), LEAST]);
  const masks = [
    (scores) => scores,
    (scores, mask) => op('Add', [scores, additive(mask)]),
    (scores, mask) => op('Add', [op('Expand', [additive(mask), op('Shape', [scores])]), scores]),
    (scores, mask) => op('Where', [op('Equal', [mask, [0]]), LEAST, scores]),
    function causal(scores) {
      const [zero, one] = [0n, 1n].map((each) => graph.constant(BigInt64Array.of(each), []));
      const [rows, columns] = [2, 3].map((axis) => op('Range', [zero, op('Squeeze', [lengthOf(scores, axis)]), one]));
      return op('Where', [
        op('LessOrEqual', [columns, op('Unsqueeze', [rows, [1]])]),
        scores,
        Number.NEGATIVE_INFINITY,
      ]);
    },
  ];

  function attend(x, source, mask) {
    const split = (y, like) =>
      op('Reshape', [y, shapeOf(lengthOf(like, 0), pick([[-1], lengthOf(like, 1)]), [heads, depth])]);
    const toHeads = (y, like) => op('Transpose', [split(y, like)], { perm: [0, 2, 1, 3] });
    let [q, k, v] = [toHeads(dense(x), x), toHeads(dense(source), source), toHeads(dense(source), source)];
    if (x === source && random() < 0.4) {
      const all = op('Reshape', [dense(x, width, 3 * width), [0, 0, 3, heads, depth]]);
      const parts = op('Transpose', [all], { perm: [2, 0, 3, 1, 4] });
      [q, k, v] = [0n, 1n, 2n].map((index) => op('Gather', [parts, graph.constant(BigInt64Array.of(index), [])]));
    }
    // Through a reference operator, as rotary positions go.
    if (random() < 0.15) k = op('Cos', [k]);
    const isMerged = random() < 0.3;
    const merge = (y) =>
      isMerged ? op('Reshape', [y, shapeOf(op('Mul', [lengthOf(x, 0), [heads]]), [-1], lengthOf(y, 3))]) : y;
    const unmerge = (y) => (isMerged ? op('Reshape', [y, shapeOf(lengthOf(x, 0), [heads], lengthOf(x, 1), [-1])]) : y);
    const keys = op('Transpose', [merge(k)], { perm: isMerged ? [0, 2, 1] : [0, 1, 3, 2] });
    const scores = pick([
      () => op('Div', [op('MatMul', [merge(q), keys]), depth ** 0.5]),
      () => op('MatMul', [op('Mul', [merge(q), depth ** -0.25]), op('Mul', [keys, depth ** -0.25])]),
    ])();
    const masked = pick(masks)(unmerge(scores), mask);
    const flat = isMerged ? op('Reshape', [masked, op('Shape', [scores])]) : masked;
    const weights = op('Softmax', [flat], { axis: -1 });
    const safe = random() < 0.3 ? op('Where', [op('IsNaN', [weights]), 0, weights]) : weights;
    const mixed = op('Transpose', [unmerge(op('MatMul', [safe, merge(v)]))], { perm: [0, 2, 1, 3] });
    return dense(op('Reshape', [mixed, [0, 0, width]]));
  }

  let x = graph.input('x', [...dims('tokens', tokens), width]);
  const ownMask = paddingMask('mask', tokens);
  for (let layer = between(1, 2); layer > 0; layer--) {
    const normalised = normalise(dense(x));
    x = op('Add', [x, attend(normalised, normalised, ownMask)]);
    if (layer === 1 && random() < 0.4) {
      others.source = noise(seed + 1, [batch, sources, width]);
      const source = graph.input('source', [...dims('sources', sources), width]);
      x = op('Add', [attend(x, source, paddingMask('sourceMask', sources)), x]);
    }
    x = normalise(op('Add', [x, dense(activate(dense(x, width, 2 * width)), 2 * width)]));
  }
  output('y', x, 3);
  if (random() < 0.5) output('pooled', op('ReduceMean', [x], { axes: [1], keepdims: 0 }), 2);
  return { program: graph.finish(), x: noise(seed, [batch, tokens, width]), others };
}
