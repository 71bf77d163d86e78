import type { Value } from '@inferloom/graph/build';
import * as g from '@inferloom/graph/build';
import { tableOf, words } from '../../tables';
import { translateOperator } from '../../tensorflow/operators/all';
import { widened } from '../../tensorflow/operators/logic';
import { BORROWED, outputType } from './borrowed';
import { DECODE_BOXES, decodeBoxes } from './decode-boxes';
import { asLayerNorm } from './layer-norm';
import { LAYERS } from './layers';
import { lstm } from './lstm';
import type { Operator, Operators } from './operands';

const fused =
  (work: (a: Value, b: Value) => Value): Operator =>
  (operands) =>
    operands.activate(0, work(operands.input(0), operands.input(1)));

const ELEMENTWISE: Operators = {
  // Reading a tensor and writing one do the work of these.
  'QUANTIZE DEQUANTIZE': (operands) => operands.input(),
  DENSIFY: (operands) => operands.tensor(0).stored,
  CAST: (operands) => g.cast(operands.tensor(0).stored, outputType(operands)),
  ADD: fused((a, b) => asLayerNorm(a, b) ?? g.add(a, b)),
  SUB: fused(g.subtract),
  MUL: fused(g.multiply),
  DIV: fused(g.divide),
  FLOOR: (operands) => g.apply('Floor', [operands.input()]),
  GREATER_EQUAL: (operands) => g.greaterEqual(widened(operands.input(0)), widened(operands.input(1))),
  RELU_N1_TO_1: (operands) => g.clip(operands.input(), -1, 1),
  RELU_0_TO_1: (operands) => g.clip(operands.input(), 0, 1),
  LEAKY_RELU: (operands) => g.leakyRelu(operands.input(), operands.float(0)),
  PRELU: (operands) => g.apply('PRelu', [operands.input(0), operands.input(1)]),
  HARD_SWISH: (operands) => g.hardSwish(operands.input()),
  GELU: (operands) => g.gelu(operands.input(), operands.flag(0) ? 'tanh' : 'erf'),
  L2_NORMALIZATION: (operands) => g.unitLength(operands.input(), [-1]),
  SOFTMAX(operands) {
    const [x, beta] = [operands.input(), operands.float(0)];
    return g.softmax(beta === 1 ? x : g.multiply(x, beta));
  },
};

const MOVES: Operators = {
  CONCATENATION: (operands) => operands.activate(1, g.concat(operands.inputs, operands.integer(0))),
  GATHER: (operands) => g.gatherBatched(operands.input(0), operands.input(1), operands.integer(1), operands.integer(0)),
  EMBEDDING_LOOKUP: (operands) => g.gather(operands.input(1), operands.input(0), 0),
  PADV2(operands) {
    const fill = operands.has(2) ? g.reshape(operands.input(2), []) : undefined;
    return g.padPairs(operands.input(0), operands.input(1), fill);
  },
  RESHAPE(operands) {
    if (operands.has(1) && operands.input(1).shape.length === 1)
      return g.reshape(operands.input(), operands.input(1), false);
    // Early converters put the shape in the options, with [0] for a scalar.
    const shape = operands.integers(0);
    return g.reshape(operands.input(), String(shape) === '0' ? [] : shape, false);
  },
  STRIDED_SLICE(operands) {
    const { inputs } = operands;
    // The third input may be counted from the second.
    if (operands.flag(5)) inputs[2] = g.add(operands.input(1), operands.input(2));
    const masks = words('begin end ellipsis new_axis shrink_axis').map((name, at) => [
      `${name}_mask`,
      operands.integer(at),
    ]);
    return translateOperator('StridedSlice', inputs, Object.fromEntries(masks));
  },
};

export const OPERATORS = tableOf(BORROWED, ELEMENTWISE, LAYERS, MOVES, {
  UNIDIRECTIONAL_SEQUENCE_LSTM: lstm,
  [DECODE_BOXES]: decodeBoxes,
});
