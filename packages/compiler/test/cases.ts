// Small graphs that engines get wrong. Each expected value is worked out from the ONNX specification.
import { sizeOf } from '../../core/src/index';
import { drawing } from './drawing';

const { NaN: NAN } = Number;
const floats = (shape, at) => ({
  type: 'float32',
  shape,
  data: Array.isArray(at) ? Float32Array.from(at) : new Float32Array(sizeOf(shape)).map((_, i) => at(i)),
});

/** `build` gets terse tools and the input, whose height and width are free. A list among the operands is int64. */
export function graphOf(channels, build, rank = 4) {
  const { graph, output } = drawing(1);
  const named = (input) => (Array.isArray(input) ? graph.integers(input) : input);
  const op = (type, inputs, attributes) => graph.op(type, inputs.map(named), attributes);
  const tools = {
    graph,
    op,
    pool: (type, x, side) => op(type, [x], { kernel_shape: [side, side], strides: [side, side] }),
    weights: (shape, at) => graph.constant(floats(shape, at).data, shape),
    round(x, scale) {
      const grid = [graph.constant(Float32Array.of(scale), []), graph.constant(Uint8Array.of(0), [], 'uint8')];
      return op('DequantizeLinear', [op('QuantizeLinear', [x, ...grid]), ...grid]);
    },
    int8: (value) => graph.constant(Int8Array.of(value), [], 'int8'),
  };
  output('y', build(tools, graph.input('x', ['n', channels, 'h', 'w'])), rank);
  return graph.finish();
}

const define = (x, y, build) => ({ program: graphOf(x.shape[1], build, y.shape.length), x, y });
const hundreds = () => ({ type: 'float32', shape: [1, 1, 3000, 4000], data: new Float32Array(12e6).fill(100) });
const SQUARE = [1, 1, 2, 2];
const SMALL = [1e-3, -1e-5, 1e-8, -1e-20, 0, 0.2, -3, 50];

/** Each gives a program, its input `x` and its output `y`. */
export const CASES = {
  'M1 a pool that comes to one pixel is broadcast': () =>
    define(floats(SQUARE, [1, 2, 3, 4]), floats(SQUARE, [2.5, 5, 7.5, 10]), ({ op, pool }, x) =>
      op('Mul', [x, pool('AveragePool', x, 2)]),
    ),
  'M1 so is a squeeze-and-excite block with a window of 7': () =>
    define(
      floats([1, 2, 7, 7], (i) => i),
      // The channels' means are 24 and 73, and the convolution swaps and halves them.
      floats([1, 2, 7, 7], (i) => i * (i < 49 ? 36.5 : 12)),
      ({ op, pool, weights }, x) =>
        op('Mul', [op('Relu', [op('Conv', [pool('AveragePool', x, 7), weights([2, 2, 1, 1], [0, 0.5, 0.5, 0])])]), x]),
    ),
  'M1 so are a row and a column': () =>
    define(floats(SQUARE, [1, 2, 3, 5]), floats(SQUARE, [1, 3, -2, 0]), ({ op }, x) =>
      op('Sub', [op('MaxPool', [x], { kernel_shape: [2, 1] }), op('MaxPool', [x], { kernel_shape: [1, 2] })]),
    ),
  'M3 the zeros of a Pad count in a MaxPool': () =>
    define(floats(SQUARE, [-5, -5, -5, -5]), floats(SQUARE, [0, 0, 0, 0]), ({ op, pool }, x) =>
      pool('MaxPool', op('Pad', [x, [0, 0, 1, 1, 0, 0, 1, 1]]), 2),
    ),
  "M3 and in an AveragePool, whose own padding's do not": () =>
    define(floats([1, 1, 1, 1], [6]), floats([1, 1, 1, 2], [3, 3]), ({ op }, x) =>
      op('AveragePool', [op('Pad', [x, [0, 0, 0, 1, 0, 0, 0, 0]])], { kernel_shape: [1, 3], pads: [0, 1, 0, 1] }),
    ),
  'M5 the global mean of 12 megapixels': () =>
    define(hundreds(), floats([1, 1, 1, 1], [100]), ({ op }, x) => op('GlobalAveragePool', [x])),
  'M5 the same by ReduceMean': () =>
    define(hundreds(), floats([1, 1], [100]), ({ op }, x) => op('ReduceMean', [x], { axes: [2, 3], keepdims: 0 })),
  'M5 a NaN pixel reaches only the windows that hold it': () => {
    const isNear = (i) => Math.abs((i % 12) - 6) <= 1 && Math.abs(Math.floor((i % 144) / 12) - 5) <= 1;
    return define(
      floats([1, 17, 14, 14], (i) => (i === 6 * 14 + 7 ? NAN : 1)),
      floats([1, 16, 12, 12], (i) => (isNear(i) ? NAN : 17 * 9)),
      ({ op, weights }, x) => op('Conv', [x, weights([16, 17, 3, 3], () => 1)]),
    );
  },
  'M5 and only its own group, through a weight of zero too': () =>
    define(floats([1, 4, 1, 1], [NAN, 1, 2, 3]), floats([1, 4, 1, 1], [NAN, NAN, 5, -3]), ({ op, weights }, x) =>
      op('Conv', [x, weights([4, 2, 1, 1], [1, 1, 0, 1, 1, 1, 0, -1])], { group: 2 }),
    ),
  // The specification does not say whether a maximum keeps a NaN, so there it may also be that of the other pixels.
  'M5 a MaxPool over NaN': () => ({
    orElse: [3, 3, NAN, 4],
    ...define(
      floats([1, 1, 2, 8], [NAN, 1, 1, 2, NAN, NAN, 1, 2, 2, 3, 3, NAN, NAN, NAN, 4, 3]),
      floats([1, 1, 1, 4], [NAN, NAN, NAN, 4]),
      ({ pool }, x) => pool('MaxPool', x, 2),
    ),
  }),
  'M5 an int8 zero point of -128': () =>
    define(floats(SQUARE, [-1, 0, 3, 200]), floats(SQUARE, [0, 0, 3, 127.5]), ({ op, weights, int8 }, x) => {
      const grid = [weights([], [0.5]), int8(-128)];
      return op('DequantizeLinear', [op('QuantizeLinear', [x, ...grid]), ...grid]);
    }),
  'M5 one that only the quantising has': () =>
    define(floats(SQUARE, [-1, 0, 3, 200]), floats(SQUARE, [-64, -64, -61, 63.5]), ({ op, weights, int8 }, x) =>
      op('DequantizeLinear', [op('QuantizeLinear', [x, weights([], [0.5]), int8(-128)]), weights([], [0.5])]),
    ),
  'M5 int8 products whose pairs pass 16 bits': () =>
    define(
      floats([1, 2, 1, 1], [255, 255]),
      floats([1, 1, 1, 1], [127 * 512]),
      ({ graph, op, weights, int8, round }, x) => {
        const codes = graph.constant(Int8Array.of(127, 127), [1, 2, 1, 1], 'int8');
        return round(op('Conv', [round(x, 1), op('DequantizeLinear', [codes, weights([], [1]), int8(0)])]), 512);
      },
    ),
  'M5 int8 weights that two layers share': () =>
    define(
      floats([1, 2, 1, 1], [255, 255]),
      floats([1, 2, 1, 1], [127 * 512, 63 * 1024]),
      ({ graph, op, weights, int8, round }, x) => {
        const codes = graph.constant(Int8Array.of(127, 127), [1, 2, 1, 1], 'int8');
        const [input, filter] = [round(x, 1), op('DequantizeLinear', [codes, weights([], [1]), int8(0)])];
        const convs = [{}, { strides: [2, 2] }].map((attributes, i) =>
          round(op('Conv', [input, filter], attributes), 512 << i),
        );
        return op('Concat', convs, { axis: 1 });
      },
    ),
  'M5 int8 by int8 in operator form': () =>
    define(floats([1, 2, 1, 1], [255, 255]), floats([1, 1, 1, 1], [127 * 512]), ({ graph, op, weights, int8 }, x) => {
      const [from, to] = [1, 512].map((scale) => [weights([], [scale]), int8(-128)]);
      const filter = [graph.constant(Int8Array.of(127, 127), [1, 2, 1, 1], 'int8'), weights([], [1]), int8(0)];
      return op('DequantizeLinear', [
        op('QLinearConv', [op('QuantizeLinear', [x, ...from]), ...from, ...filter, ...to]),
        ...to,
      ]);
    }),
  'M5 float weights between quantised layers': () =>
    define(floats([1, 2, 1, 1], [0, 200]), floats([1, 1, 1, 1], [50]), ({ op, weights, round }, x) =>
      round(op('Conv', [round(x, 1), weights([1, 2, 1, 1], [1000, 0.25])]), 1),
    ),
  'M5 a float input to quantised weights': () =>
    define(floats([1, 2, 1, 1], [1000, 0.25]), floats([1, 2], [0.25, 0.5]), ({ graph, op, weights, int8 }, x) => {
      const matrix = op('DequantizeLinear', [
        graph.constant(Int8Array.of(0, 0, 1, 2), [2, 2], 'int8'),
        weights([], [1]),
        int8(0),
      ]);
      return op('MatMul', [op('Flatten', [op('GlobalMaxPool', [x])]), matrix]);
    }),
  'M5 two roundings in a row': () =>
    define(floats(SQUARE, [7, 9, 23, 41]), floats(SQUARE, [0, 16, 16, 48]), ({ round }, x) => round(round(x, 16), 1)),
  'M5 a Reshape by a free dimension': () =>
    define(
      floats([1, 4, 2, 1], (i) => i),
      floats([1, 2, 2, 1], [1, 3, 5, 7]),
      ({ op }, x) => {
        const height = op('Gather', [op('Shape', [x]), [2]]);
        return op('Reshape', [op('GlobalMaxPool', [x]), op('Concat', [[0], height, [-1, 1]], { axis: 0 })]);
      },
    ),
  'M5 Tanh near 0': () =>
    define(floats([1, 1, 2, 4], SMALL), floats([1, 1, 2, 4], SMALL.map(Math.tanh)), ({ op }, x) => op('Tanh', [x])),
};

/** The numbers that are not right to one part in 100,000 of themselves. */
export function wrongOf(found, expected, orElse = []) {
  const isRight = (value, i) => Object.is(value, found[i]) || Math.abs(found[i] - value) <= 1e-5 * Math.abs(value);
  return [...expected.entries()]
    .filter(([i, value]) => !isRight(value, i) && !(i in orElse && isRight(orElse[i], i)))
    .map(([i, value]) => `${found[i]} for ${value} at ${i}`);
}
