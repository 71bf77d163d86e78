import { drawing, noise } from './drawing';

/** A random network that transposes, shuffles, slices and resamples its maps. Its batch and size may be free. */
export function randomViews(seed) {
  const { graph, op, lengthOf, shapeOf, random, between, pick, constant, output } = drawing(seed);
  const next = (x, type, more = [], attributes = {}, changes = {}) => ({
    ...x,
    name: op(type, [x, ...more], attributes),
    ...changes,
  });
  const conv = (x, channels = between(1, 5) * 4, side = pick([1, 3])) => {
    const bound = Math.sqrt(3 / (x.channels * side * side));
    const weights = [constant([channels, x.channels, side, side], -bound, bound), constant([channels])];
    return next(x, 'Conv', weights, { pads: Array(4).fill(side >> 1) }, { channels });
  };
  const floats = (...values) => graph.constant(Float32Array.from(values));
  const transposed = (x, ...perm) => next(x, 'Transpose', [], { perm });

  function shuffle(x) {
    const [groups, [n, h, w]] = [pick([2, 4]), [0, 2, 3].map((axis) => lengthOf(x, axis))];
    const split = next(x, 'Reshape', [shapeOf(n, [groups, x.channels / groups], h, w)]);
    return next(transposed(split, 0, 2, 1, 3, 4), 'Reshape', [shapeOf(n, [-1], h, w)]);
  }

  const blocks = [
    (x) => next(shuffle(x), pick(['Mul', 'Add', 'PRelu']), [constant([x.channels, 1, 1])]),
    function sliceAndJoin(x) {
      const [shuffled, start, step] = [shuffle(x), between(0, x.channels - 2), pick([1, 1, 2, 3])];
      const channels = Math.ceil((x.channels - start) / step);
      const part = next(shuffled, 'Slice', [[start], [999], [1], [step]], {}, { channels });
      const reversed = next(x, 'Slice', [[-1], [-999], [1], [-1]]);
      const parts = [next(part, 'Relu'), conv(part, 4), reversed];
      return next(parts[0], 'Concat', parts.slice(1), { axis: 1 }, { channels: channels + 4 + x.channels });
    },
    function channelsLast(x) {
      const rows = next(transposed(x, 0, 2, 3, 1), 'MatMul', [constant([x.channels, 6])], {}, { channels: 6 });
      const normalised = pick([
        () => next(rows, 'LayerNormalization', [constant([6])]),
        () => next(rows, 'Softmax', [], { axis: 3 }),
      ])();
      return transposed(normalised, 0, 3, 1, 2);
    },
    function asTokens(x) {
      const tokens = transposed(next(x, 'Reshape', [[0, 0, -1]]), 0, 2, 1);
      const positions = op('Transpose', [op('Reshape', [op('Cos', [x]), [0, 0, -1]])], { perm: [0, 2, 1] });
      return next(transposed(next(tokens, 'Add', [positions]), 0, 2, 1), 'Reshape', [op('Shape', [x])]);
    },
    function resize(x) {
      const grid = pick(['half_pixel', 'pytorch_half_pixel', 'align_corners', 'asymmetric']);
      const rounding = pick(['floor', 'ceil', 'round_prefer_floor', 'round_prefer_ceil']);
      const settings = {
        mode: pick(['linear', 'nearest']),
        coordinate_transformation_mode: grid,
        nearest_mode: rounding,
      };
      if (random() < 0.5)
        return next(x, 'Resize', ['', floats(1, 1, pick([1.5, 2, 1.25]), pick([2, 3, 1.5]))], settings);
      const pooled = pick([
        () => next(x, 'GlobalAveragePool'),
        () => next(x, 'MaxPool', [], { kernel_shape: [1, 1], strides: [2, 2] }),
      ])();
      return next(next(pooled, 'Resize', ['', '', op('Shape', [x])], settings), 'Add', [x]);
    },
    function transposedConv(x) {
      const [group, stride, dilation] = [pick([1, 1, 2, x.channels]), [between(1, 3), between(1, 2)], pick([1, 1, 2])];
      const [size, width] = [[between(2, 4), between(2, 3)], between(1, 3)];
      const attributes = {
        group,
        strides: stride,
        dilations: [dilation, 1],
        pads: [between(0, 1), 0, 0, between(0, 1)],
        output_padding: stride.map((each) => between(0, each - 1)),
      };
      return next(x, 'ConvTranspose', [constant([x.channels, width, ...size]), constant([group * width])], attributes, {
        channels: group * width,
      });
    },
    (x) => next(x, 'DepthToSpace', [], { blocksize: 2, mode: pick(['DCR', 'CRD']) }, { channels: x.channels / 4 }),
    (x) =>
      next(next(x, 'Pad', [[0, 0, 1, 2, 0, 0, 1, 0]]), 'Slice', [
        [between(0, 1), 1],
        [-1, 2 ** 31],
        [2, 3],
        [between(1, 2), 1],
      ]),
    (x) => next(x, pick(['Min', 'Max', 'Sub', 'Mul']), [conv(x, pick([1, x.channels]))]),
    (x) => next(next(x, 'Max', [floats(-0.5)]), 'Div', [next(next(conv(x, x.channels), 'Exp'), 'Add', [floats(1)])]),
    (x) =>
      next(x, 'InstanceNormalization', [constant([x.channels]), constant([x.channels])], { epsilon: { float: 0.01 } }),
    (x) => next(x, 'Div', [op('Add', [op('ReduceL2', [x], { axes: [1] }), floats(0.1)])]),
    (x) => next(x, 'Softmax', [], { axis: 1 }),
    function asAnchors(x) {
      const anchors = (map) => next(transposed(map, 0, 2, 3, 1), 'Reshape', [[0, -1, 2]]);
      const small = conv(next(x, 'MaxPool', [], { kernel_shape: [1, 1], strides: [2, 2] }));
      const joined = next(anchors(x), 'Concat', [anchors(small)], { axis: 1 });
      const scores = transposed(next(next(joined, 'Softmax', [], { axis: 2 }), 'Mul', [constant([2])]), 0, 2, 1);
      return next(scores, 'Unsqueeze', [[3]], {}, { channels: 2 });
    },
    function distributions(x) {
      const parts = next(x, 'Reshape', [[0, 2, x.channels / 2, -1]]);
      const weights = next(transposed(parts, 0, 2, 1, 3), 'Softmax', [], { axis: 1 });
      const distances = next(weights, 'Conv', [constant([3, x.channels / 2, 1, 1])]);
      return next(distances, 'Reshape', [[0, 6, -1, 1]], {}, { channels: 6 });
    },
    function alongOneAxis(x) {
      const line = next(x, 'Reshape', [[0, 0, -1]]);
      const mixed = next(line, 'Conv', [constant([x.channels, x.channels, 3], -0.3, 0.3)], { pads: [1, 1] });
      return next(mixed, 'Reshape', [op('Shape', [x])]);
    },
  ];

  const [batch, size, isFixed] = [between(1, 3), [between(2, 9), between(2, 9)], random() < 0.5];
  let x = { name: graph.input('x', [pick([batch, 'n']), 5, ...(isFixed ? size : [null, null])]), channels: 5 };
  for (let count = between(1, 3); count > 0; count--) {
    x = pick(blocks)(conv(x));
    if (random() < 0.3) output(`tap${count}`, x.name, 4);
  }
  output('y', op('Reshape', [transposed(x, 0, 2, 3, 1), [0, -1, x.channels]]), 3);
  return { program: graph.finish(), x: noise(seed, [batch, 5, ...size]) };
}
