import { drawing } from './drawing';

/**
 * A random network of free size, whose branches shrink and grow apart and are then joined. `fits` says, by ONNX's
 * rules, whether it takes a picture, and `broadcasts` whether a length of 1 is then repeated.
 */
export function randomBranches(seed) {
  const { graph, between, pick, constant, output } = drawing(seed);
  const channels = pick([1, 3, 9, 12]);
  const all = [];
  const joins = [];
  /** `length` gives its height or width for a picture's. */
  const add = (type, inputs, attributes, length) => {
    all.push(length);
    return { name: graph.op(type, inputs, attributes), length };
  };
  function slide(x, type, side, stride, pad, more = [], attributes = {}) {
    const window = { kernel_shape: [side, side], strides: [stride, stride], pads: [pad, pad, pad, pad], ...attributes };
    return add(type, [x.name, ...more], window, (n) => Math.floor((x.length(n) + 2 * pad - side) / stride) + 1);
  }
  function conv(x, side, stride, pad, { group = 1, inputs = channels } = {}) {
    const filters = constant(
      [channels, inputs / group, side, side],
      -1 / side / inputs ** 0.5,
      1 / side / inputs ** 0.5,
    );
    return slide(x, 'Conv', side, stride, pad, [filters, constant([channels])], { group });
  }
  const pool = (x, side) => slide(x, pick(['MaxPool', 'AveragePool']), side, side, 0);
  const double = (x) =>
    add('Resize', [x.name, '', graph.constant(Float32Array.of(1, 1, 2, 2))], {}, (n) => 2 * x.length(n));
  const layers = [
    (x) => conv(x, 3, 1, 1),
    (x) => conv(x, pick([1, 3]), between(1, 2), between(0, 1), { group: pick([1, channels]) }),
    (x) => pool(x, pick([2, 3, 7])),
    (x) => double(pool(x, 2)),
    (x) => double(conv(x, 3, 2, 1)),
    (x) => add('Pad', [x.name, graph.integers([0, 0, 1, 1, 0, 0, 0, 0])], {}, (n) => x.length(n) + 1),
    (x) => add(pick(['Relu', 'Sigmoid']), [x.name], {}, x.length),
  ];
  const branch = (x, count) => (count > 0 ? branch(pick(layers)(x), count - 1) : x);

  let x = { name: graph.input('x', ['batch', channels, 'height', 'width']), length: (n) => n };
  for (let count = between(1, 2); count > 0; count--) {
    const type = pick(['Add', 'Sub', 'Mul', 'Mul', 'Concat']);
    const pair = [branch(x, between(0, 1)), branch(x, between(1, 2))];
    if (count === 1 && between(0, 4) === 0) pair[1] = add('GlobalAveragePool', [pair[1].name], {}, () => 1);
    const [a, b] = pick([pair, pair.toReversed()]);
    joins.push({ a: a.length, b: b.length, mayStretch: type !== 'Concat' });
    x = add(type, [a.name, b.name], type === 'Concat' ? { axis: 1 } : {}, (n) => Math.max(a.length(n), b.length(n)));
    x = type === 'Concat' ? conv(x, 1, 1, 0, { inputs: 2 * channels }) : branch(x, between(0, 1));
  }
  output('y', x.name, 4);

  const broadcasts = (n) => joins.some(({ a, b }) => a(n) !== b(n));
  const fits = (n) =>
    all.every((length) => length(n) > 0) &&
    joins.every(({ a, b, mayStretch }) => a(n) === b(n) || (mayStretch && Math.min(a(n), b(n)) === 1));
  return {
    program: graph.finish(),
    channels,
    fits: (size) => size.every(fits),
    broadcasts: (size) => size.some(broadcasts),
  };
}
