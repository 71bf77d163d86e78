import { drawing, noise } from './drawing';

/**
 * A random network in which reference operators run between layers, with further inputs of several ranks and types.
 * Its batch, and its height and width, may be fixed or free.
 */
export function randomMixed(seed) {
  const { graph, op, lengthOf, shapeOf, random, between, pick, constant, output } = drawing(seed);
  const same = (x, type, more = [], attributes = {}) => ({ ...x, name: op(type, [x, ...more], attributes) });
  const conv = (x, channels = between(1, 6) * 2, side = pick([1, 3]), group = 1) => {
    const bound = Math.sqrt((3 * group) / (x.channels * side * side));
    const filters = constant([channels, x.channels / group, side, side], -bound, bound);
    return { ...same(x, 'Conv', [filters, constant([channels])], { pads: Array(4).fill(side >> 1), group }), channels };
  };

  const [batch, isFixed] = [between(1, 3), random() < 0.5];
  const batchDim = pick([batch, 'n']);
  const others = {};
  function input(shape, type = 'float32', free = shape) {
    const name = `input${Object.keys(others).length}`;
    const { data } = noise(seed + name.length, [batch, ...shape], type === 'float32' ? -2 : 0, 3);
    const arrays = { float32: data, uint8: Uint8Array.from(data), bool: Uint8Array.from(data, (x) => x > 1) };
    const elements = arrays[type] ?? BigInt64Array.from(data, (x) => BigInt(Math.floor(x)));
    others[name] = { type, shape: [batch, ...shape], data: elements };
    return graph.input(name, [batchDim, ...free], type);
  }
  const sides = (x) => (isFixed ? x.size : [null, null]);

  const blocks = [
    function shuffle(x) {
      const [n, h, w] = [0, 2, 3].map((axis) => lengthOf(x, axis));
      const groups = op('Reshape', [x, shapeOf(n, [2, x.channels / 2], h, w)]);
      const swapped = op('Transpose', [groups], { perm: [0, 2, 1, 3, 4] });
      return conv({ ...x, name: op('Reshape', [swapped, shapeOf(n, [-1], h, w)]) });
    },
    (x) => conv({ ...same(x, 'Transpose', [], { perm: [0, 1, 3, 2] }), size: x.size.toReversed() }),
    (x) => conv(same(x, 'Softmax', [], { axis: pick([1, 2, -1]) }), x.channels, 3, x.channels),
    // A residual and a join, each across a reference operator.
    (x) => same(conv(same(x, pick(['Abs', 'Neg', 'Softsign'])), x.channels), pick(['Add', 'Mul']), [x]),
    (x) => conv({ ...same(conv(same(x, 'Neg'), 2), 'Concat', [x], { axis: 1 }), channels: x.channels + 2 }),
    (x) => same(same(x, 'Neg'), pick(['LeakyRelu', 'HardSwish', 'Relu'])),
    (x) => same(same(x, 'Neg'), pick(['MaxPool', 'AveragePool']), [], { kernel_shape: [3, 3], pads: [1, 1, 1, 1] }),
    function channelsLast(x) {
      const scaled = op('Mul', [op('Transpose', [x], { perm: [0, 2, 3, 1] }), constant([x.channels])]);
      return conv({ ...x, name: op('Transpose', [scaled], { perm: [0, 3, 1, 2] }) });
    },
    // Further inputs: an image, bytes, a mask, a vector and indices.
    (x) =>
      same(x, 'Add', [conv({ name: input([3, ...x.size], 'float32', [3, ...sides(x)]), channels: 3 }, x.channels)]),
    (x) => conv(same(x, 'Mul', [op('Cast', [input([x.channels, 1, 1], 'uint8')], { to: 1 })])),
    (x) => conv({ ...x, name: op('Where', [input([1, ...x.size], 'bool', [1, ...sides(x)]), x, constant([])]) }),
    (x) => same(x, 'Add', [op('Unsqueeze', [op('Gemm', [input([2]), constant([2, x.channels])]), [2, 3]])]),
    (x) => conv(same(x, 'Mul', [op('Gather', [constant([3, x.channels, 1, 1]), input([], 'int64')])])),
  ];

  const size = [between(3, 12), between(3, 12)];
  let x = conv({ name: graph.input('x', [batchDim, 3, ...sides({ size })]), channels: 3, size }, 8, 3);
  for (let count = between(1, 4); count > 0; count--) {
    if (random() < 0.3) output(`tap${count}`, x.name, 4);
    x = pick(blocks)(x);
  }
  output('y', x.name, 4);
  if (random() < 0.3) graph.output('shape', op('Shape', [x]), [4], 'int64');
  return { program: graph.finish(), x: noise(seed, [batch, 3, ...size]), others };
}
