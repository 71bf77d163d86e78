import { drawing, noise } from './drawing';

/** A window of any size, stride, dilation and padding that fits the map `x`, and the size that it gives. */
export function randomWindow({ between, random }, x, { dilates = false, roundsUp = false } = {}) {
  const kernel = x.size.map((length) => between(1, Math.min(5, length + 1)));
  const dilations = kernel.map((side, axis) =>
    dilates && random() < 0.3 && 3 * side <= x.size[axis] ? between(2, 3) : 1,
  );
  const strides = [between(1, 3), between(1, 3)];
  const pads = [0, 1, 0, 1].map((axis, i) => between(i < 2 && kernel[axis] > x.size[axis] ? 1 : 0, kernel[axis] - 1));
  const size = x.size.map((length, axis) => {
    const room = length + pads[axis] + pads[axis + 2] - (kernel[axis] - 1) * dilations[axis] - 1;
    const steps = (roundsUp ? Math.ceil : Math.floor)(room / strides[axis]);
    return steps * strides[axis] < length + pads[axis] ? steps + 1 : steps;
  });
  return { attributes: { kernel_shape: kernel, strides, pads, ...(dilates && { dilations }) }, size };
}

/**
 * A random network of the layers that the compiler has kernels for, with odd channels, windows, strides
 * and padding, values that several layers read, and an input for it. A large one has maps that run as chains.
 */
export function randomNetwork(seed, isLarge = false) {
  const tools = drawing(seed);
  const { graph, random, between, pick, constant, output } = tools;
  const op = (x, type, more = [], attributes = {}, change = {}) => ({
    ...x,
    ...change,
    name: graph.op(type, [x.name, ...more], attributes),
  });
  const window = (x) => {
    const drawn = randomWindow(tools, x, { dilates: true });
    return isLarge && drawn.size[0] * drawn.size[1] < 3000 ? square(x, pick([1, 3])) : drawn;
  };
  const square = (x, side, pad = side >> 1) => ({
    attributes: { kernel_shape: [side, side], pads: [pad, pad, pad, pad] },
    size: x.size.map((length) => length + 2 * pad - side + 1),
  });
  const sameSize = (x, side) => ({
    attributes: { kernel_shape: [side, side], auto_pad: pick(['SAME_UPPER', 'SAME_LOWER']) },
    size: x.size,
  });
  function conv(x, { attributes, size }, channels, group = 1) {
    const [height, width] = attributes.kernel_shape;
    const bound = Math.sqrt(3 / ((x.channels / group) * height * width));
    const filters = constant([channels, x.channels / group, height, width], -bound, bound);
    const bias = random() < 0.7 ? [constant([channels])] : [];
    return op(x, 'Conv', [filters, ...bias], { ...attributes, group }, { channels, size });
  }
  const perChannel = (x, least, most) =>
    constant(pick([[x.channels, 1, 1], [1, x.channels, 1, 1], [1], []]), least, most);
  const number = (value) => graph.constant(Float32Array.of(value), []);
  // ONNX's shape inference miscounts such windows, and would then reject a dense layer after them.
  let hasRoundedUp = false;
  const pool = (type, extra) => (x) => {
    const roundsUp = random() < 0.4;
    hasRoundedUp ||= roundsUp;
    const { attributes, size } = randomWindow(tools, x, { roundsUp });
    return op(x, type, [], { ...attributes, ceil_mode: Number(roundsUp), ...extra?.() }, { size });
  };
  const activate = (x) => op(x, pick(['Relu', 'Sigmoid', 'Tanh', 'HardSwish', 'HardSigmoid', 'Identity', 'Dropout']));
  const normalise = (x) => {
    const [gain, shift, mean, variance] = [0.5, -1, -1, 0.5].map((least) => constant([x.channels], least, least + 1.5));
    return op(x, 'BatchNormalization', [gain, shift, mean, variance]);
  };

  const layers = [
    (x) => conv(x, window(x), between(1, 37)),
    (x) => conv(x, window(x), pick([8, 16, isLarge ? 24 : 64])),
    (x) => conv(x, window(x), x.channels, x.channels),
    (x) => {
      const group = pick([1, 2, 3, 4, 5, 8, x.channels].filter((each) => x.channels % each === 0));
      return conv(x, window(x), group * between(1, group > 5 ? 2 : 9), group);
    },
    // Winograd's method takes these.
    (x) =>
      conv(
        conv(x, square(x, 1), between(8, 35)),
        square(x, 3, between(Math.min(...x.size) < 3 ? 1 : 0, 2)),
        between(8, 35),
      ),
    activate,
    (x) => op(x, 'PRelu', [perChannel(x)]),
    (x) => op(x, 'LeakyRelu', [], { alpha: { float: 0.2 } }),
    (x) => op(x, 'Clip', [constant([], -1, 0), constant([], 0.1, 2)]),
    normalise,
    (x) => op(x, pick(['Add', 'Sub', 'Mul', 'Div']), [perChannel(x, 0.5, 2)]),
    (x) => ({ ...x, name: graph.op('Sub', [perChannel(x), x.name]) }),
    pool('MaxPool'),
    pool('AveragePool', () => ({ count_include_pad: between(0, 1) })),
    // Residuals, gates and squeeze-and-excite blocks.
    (x) => op(conv(x, sameSize(x, between(1, 4)), x.channels), pick(['Add', 'Add', 'Sub', 'Mul']), [x.name]),
    (x) => op(conv(x, square(x, 3), x.channels), 'Add', [activate(conv(x, square(x, 1), x.channels)).name]),
    (x) => op(x, pick(['Mul', 'Add']), [pick([x, activate(x)]).name]),
    (x) => op(op(op(op(x, 'Add', [number(3)]), 'Clip', [number(0), number(6)]), 'Mul', [x.name]), 'Div', [number(6)]),
    (x) => op(op(x, pick(['GlobalAveragePool', 'GlobalMaxPool'])), pick(['Mul', 'Add', 'Sub']), [x.name]),
    (x) =>
      op(x, 'Mul', [
        op(x, pick(['ReduceMean', 'ReduceMax']), [], {
          axes: pick([
            [2, 3],
            [-1, -2],
          ]),
        }).name,
      ]),
    (x) => {
      const [top, left, bottom, right, more] = [2, 2, 2, 2, pick([0, 9])].map((most) => between(0, most));
      const change = { channels: x.channels + more, size: [x.size[0] + top + bottom, x.size[1] + left + right] };
      return op(x, 'Pad', [graph.integers([0, 0, top, left, 0, more, bottom, right])], {}, change);
    },
    (x) => {
      const factor = x.size.map((length) => (length < (isLarge ? 70 : 20) ? between(1, 3) : 1));
      const mode = pick([{}, { coordinate_transformation_mode: 'asymmetric', nearest_mode: 'floor' }]);
      const size = x.size.map((length, axis) => length * factor[axis]);
      return op(x, 'Resize', ['', graph.constant(new Float32Array([1, 1, ...factor]))], mode, { size });
    },
    (x) => {
      const parts = [conv(x, square(x, 1), between(1, 13)), pick([x, activate(x)]), ...(random() < 0.5 ? [x] : [])];
      const channels = parts.reduce((total, part) => total + part.channels, 0);
      return op(
        parts[0],
        'Concat',
        parts.slice(1).map(({ name }) => name),
        { axis: 1 },
        { channels },
      );
    },
    (x) => {
      const start = between(0, x.channels - 1);
      const end = between(start + 1, x.channels);
      const change = { channels: end - start };
      if (random() < 0.5)
        return op(
          x,
          'Slice',
          [[start], [end], [1]].map((each) => graph.integers(each)),
          {},
          change,
        );
      const sizes = graph.integers([start, end - start, x.channels - end]);
      return { ...x, ...change, name: graph.opWithOutputs('Split', [x.name, sizes], { axis: 1 }, 3)[1] };
    },
  ];

  const side = () => (isLarge ? between(55, 125) : between(1, 23));
  const shape = [between(1, isLarge ? 2 : 3), pick([1, 3, 3, 5, 8]), side(), side()];
  const isFixed = random() < 0.5;
  let x = {
    name: graph.input('x', ['batch', shape[1], ...(isFixed ? shape.slice(2) : ['height', 'width'])]),
    channels: shape[1],
    size: shape.slice(2),
  };
  if (isLarge) x = conv(x, square(x, 3), between(9, 24));
  for (let count = between(1, 8); count > 0; count--) {
    if (random() < 0.15) output(`tap${count}`, x.name, 4);
    x = pick(layers)(x);
  }

  if (isLarge || random() < 0.6) output('y', x.name, 4);
  else {
    const map = isFixed && !hasRoundedUp ? x : op(x, 'GlobalAveragePool', [], {}, { size: [1, 1] });
    const [inputs, outputs, transB] = [map.channels * map.size[0] * map.size[1], between(1, 20), between(0, 1)];
    const matrix = constant(transB ? [outputs, inputs] : [inputs, outputs], -(inputs ** -0.5), inputs ** -0.5);
    const flat =
      random() < 0.5
        ? op(map, 'Flatten')
        : op(map, 'Reshape', [
            graph.integers(
              pick([
                [0, -1],
                [-1, inputs],
              ]),
            ),
          ]);
    const dense = op(flat, 'Gemm', [matrix, constant([outputs])], {
      transB,
      alpha: { float: 0.5 },
      beta: { float: 2 },
    });
    output('y', op(op(dense, 'Relu'), 'MatMul', [constant([outputs, 3])]).name, 2);
  }
  return { program: graph.finish(), x: noise(seed, shape) };
}
