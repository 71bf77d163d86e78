import { convolve } from '@inferloom/graph/build/convolution';
import { add, apply, multiply } from '@inferloom/graph/build/elementwise';
import { lengthOf, ofRank } from '@inferloom/graph/build/known';
import { inChannelsFirst } from '@inferloom/graph/build/layout';
import { matMul, swapLast } from '@inferloom/graph/build/matmul';
import { transpose } from '@inferloom/graph/build/move';
import { alongAxis, batchNorm, standardise } from '@inferloom/graph/build/normalisation';
import { pool } from '@inferloom/graph/build/pooling';
import { reshape } from '@inferloom/graph/build/reshape';
import { upsampleBy } from '@inferloom/graph/build/resize';
import type { Value } from '@inferloom/graph/build/value';
import type { Window } from '@inferloom/graph/build/window';
import { windowOn } from '@inferloom/graph/build/window';
import { unsupported } from '@inferloom/graph/errors';
import { count } from '@inferloom/graph/ops/dims';
import { axesAt, integerAt, type Operands, type Operator, type Operators } from './operands';

/** ND4J adds 1e-12 to the deviation. */
const MIN_VARIANCE = 1e-24;

const inLayout = (x: Value, isChannelsLast: unknown, work: (planes: Value) => Value): Value =>
  isChannelsLast ? inChannelsFirst(ofRank(x, 4), work) : work(ofRank(x, 4));

/** The arguments are pairs for the kernel, stride, padding and dilation, and then 1 for SAME. */
function windowOf(x: Value, { integers }: Operands, kernel = integers.slice(0, 2)): Window {
  const [strides, before, dilations] = [2, 4, 6].map((at) => integers.slice(at, at + 2));
  if (integers[8] === 1) return windowOn(x, kernel, { strides, dilations, padding: 'same_upper' });
  return integers[8]
    ? unsupported('causal padding')
    : windowOn(x, kernel, { strides, dilations, before, after: before });
}

/** From each of the three orders that filters may have, to [outputs, inputs, height, width]. */
const FILTER_ORDERS = [[3, 2, 0, 1], count(4), [0, 3, 1, 2]];

const convolution =
  (isDepthwise: boolean): Operator =>
  (operands) => {
    const { x, input, inputs, integers } = operands;
    const filters = transpose(input(1), FILTER_ORDERS[integers[10] ?? 0] ?? []);
    const kernel = [lengthOf(filters, 2), lengthOf(filters, 3)];
    const own = isDepthwise ? reshape(transpose(filters, [1, 0, 2, 3]), [-1, 1, ...kernel]) : filters;
    const options = { bias: inputs[2], group: isDepthwise ? lengthOf(filters, 1) : 1 };
    return inLayout(x, integers[9], (planes) => convolve(planes, own, windowOf(planes, operands, kernel), options));
  };

const pooling =
  (op: 'MaxPool' | 'AveragePool'): Operator =>
  (operands) =>
    inLayout(operands.x, operands.integers[10], (planes) =>
      pool(op, planes, windowOf(planes, operands), { excludesPadding: !operands.integers[9] }),
    );

const linear = ({ x, input, integers }: Operands): Value => add(matMul(x, input(1), integers[0] === 1), input(2));

export const LAYERS: Operators = {
  matmul({ x, input, integers: [swapsFirst, swapsSecond, swapsResult], floats: [scale = 1] }) {
    const product = matMul(swapsFirst ? swapLast(x) : x, input(1), Boolean(swapsSecond));
    const scaled = scale === 1 ? product : multiply(product, scale);
    return swapsResult ? swapLast(scaled) : scaled;
  },
  xw_plus_b: linear,
  relu_layer: (operands) => apply('Relu', [linear(operands)]),
  biasadd: ({ x, input, flags }) => add(x, alongAxis(input(1), x, flags[0] ? 1 : -1)),
  conv2d: convolution(false),
  depthwise_conv2d: convolution(true),
  maxpool2d: pooling('MaxPool'),
  avgpool2d: pooling('AveragePool'),
  upsampling2d: ({ x, integers }) => inLayout(x, !integers[2], (planes) => upsampleBy(planes, integers.slice(0, 2))),
  batchnorm(operands) {
    const { x, input, integers, floats } = operands;
    const [hasGain, hasShift] = [integerAt(operands, 0), integerAt(operands, 1)];
    if (integers.length > 3) unsupported('a batch norm along several axes');
    const [gain, shift] = [hasGain ? input(3) : undefined, hasShift ? input(3 + hasGain) : undefined];
    return batchNorm(
      x,
      { mean: input(1), variance: input(2), epsilon: floats[0] ?? 0, gain, shift },
      integers[2] ?? -1,
    );
  },
  standardize: (operands) => standardise(operands.x, axesAt(operands, 1), MIN_VARIANCE),
  layer_norm({ x, input, inputs, integers, flags: [isChannelsFirst = true] }) {
    const axis = isChannelsFirst ? 1 : -1;
    const scaled = multiply(standardise(x, integers, MIN_VARIANCE), alongAxis(input(1), x, axis));
    return inputs[2] ? add(scaled, alongAxis(inputs[2], x, axis)) : scaled;
  },
};
