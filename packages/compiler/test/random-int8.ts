import { sizeOf } from '../../core/src/index';
import { drawing, noise } from './drawing';
import { randomWindow } from './random-float';

/**
 * A random network in QDQ form, with weights up to `largest`. Every scale is a power of two, so float
 * arithmetic on it is exact and a right engine agrees with ONNX Runtime to the last bit, ties included.
 */
export function randomQuantised(seed, largest, isLarge = false) {
  const tools = drawing(seed);
  const { graph, random, between, pick, output } = tools;
  const scalesOf = (values) => graph.constant(Float32Array.from(values), values.length > 1 ? [values.length] : []);

  function round(x) {
    const type = pick(['uint8', 'int8']);
    const zero = pick([0, 128, between(0, 255)]) - (type === 'int8' ? 128 : 0);
    const scale = 2 ** -between(4, 6);
    const grid = [scalesOf([scale]), graph.constant(Int8Array.of(zero), [], type)];
    return {
      ...x,
      scale,
      name: graph.op('DequantizeLinear', [graph.op('QuantizeLinear', [x.name, ...grid]), ...grid]),
    };
  }
  /** Half of the weights are at the ends of their range, where x86's pairs would saturate. */
  function weights(shape, axis) {
    const [least, most] = [-largest, Math.min(127, largest)];
    const shift = pick([0, 128]);
    const codes = Int8Array.from({ length: sizeOf(shape) }, () => shift + pick([least, most, between(least, most), 0]));
    const typical = Math.round(Math.log2(largest * Math.sqrt(sizeOf(shape) / shape[axis])));
    const scales = Array.from({ length: pick([1, shape[axis]]) }, () => 2 ** (between(0, 1) - typical));
    const type = shift ? 'uint8' : 'int8';
    const zeros = graph.constant(
      Int8Array.from(scales, () => shift),
      scales.length > 1 ? [scales.length] : [],
      type,
    );
    return {
      scales,
      name: graph.op('DequantizeLinear', [graph.constant(codes, shape, type), scalesOf(scales), zeros], { axis }),
    };
  }
  function biasOf(x, { scales }, channels) {
    const codes = graph.constant(
      Int32Array.from({ length: channels }, () => between(-5000, 5000)),
      [channels],
      'int32',
    );
    return graph.op('DequantizeLinear', [codes, scalesOf(scales.map((scale) => scale * x.scale))], { axis: 0 });
  }
  function conv(x, { attributes, size }, channels, group = 1) {
    const filters = weights([channels, x.channels / group, ...attributes.kernel_shape], 0);
    const name = graph.op('Conv', [x.name, filters.name, biasOf(x, filters, channels)], { ...attributes, group });
    return { name, channels, size };
  }
  const op = (x, type, more = [], attributes = {}) => ({ ...x, name: graph.op(type, [x.name, ...more], attributes) });
  const same = (x, side) => ({ attributes: { kernel_shape: [side, side], auto_pad: 'SAME_UPPER' }, size: x.size });
  const window = (x) => (isLarge ? same(x, pick([1, 3])) : randomWindow(tools, x, { dilates: true }));
  const maybe = (change, x) => (random() < 0.5 ? change(x) : x);
  const relu = (x) => op(x, 'Relu');

  const layers = [
    (x) => maybe(relu, conv(x, window(x), between(1, 37))),
    (x) => maybe(relu, conv(x, window(x), pick([8, 16]))),
    (x) => conv(x, window(x), x.channels, x.channels),
    (x) => {
      const group = pick([1, 2, 3, 4, 5].filter((each) => x.channels % each === 0));
      return conv(x, window(x), group * between(1, 9), group);
    },
    (x) => maybe(relu, op(maybe(round, conv(x, same(x, between(1, 3)), x.channels)), 'Add', [x.name])),
    // Kernels that are not products then read a map of integers.
    (x) => op(conv(x, same(x, 1), x.channels), 'Add', [conv(x, same(x, 3), x.channels, x.channels).name]),
    (x) =>
      op(conv(x, same(x, 1), x.channels), 'Add', [
        op(x, 'MaxPool', [], { kernel_shape: [3, 3], pads: [1, 1, 1, 1] }).name,
      ]),
    (x) => ({ ...op(conv(x, same(x, 1), 5), 'Concat', [x.name], { axis: 1 }), channels: x.channels + 5 }),
    (x) => ({
      ...op(x, 'Pad', [graph.integers([0, 0, 1, 0, 0, 3, 0, 2])]),
      channels: x.channels + 3,
      size: [x.size[0] + 1, x.size[1] + 2],
    }),
  ];

  const side = () => (isLarge ? between(110, 150) : between(1, 23));
  const shape = [between(1, 2), pick([1, 3, 3, 5, 8]), side(), side()];
  let x = round({ name: graph.input('x', ['batch', ...shape.slice(1)]), channels: shape[1], size: shape.slice(2) });
  for (let count = between(1, 5); count > 0; count--) x = round(pick(layers)(x));

  const inputs = x.channels * x.size[0] * x.size[1];
  if (inputs > 500) output('y', maybe(round, conv(x, same(x, 1), between(1, 9))).name, 4);
  else {
    const [outputs, transB] = [between(2, 20), between(0, 1)];
    const matrix = weights(transB ? [outputs, inputs] : [inputs, outputs], 1 - transB);
    output('y', op(op(x, 'Flatten'), 'Gemm', [matrix.name, biasOf(x, matrix, outputs)], { transB }).name, 2);
  }
  return { program: graph.finish(), x: noise(seed, shape, -4, 4) };
}
