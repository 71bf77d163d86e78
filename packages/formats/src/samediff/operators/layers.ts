import * as g from '@inferloom/graph/build';
import { count, unsupported, type Value, type Window } from '@inferloom/graph/build';
import { axesAt, integerAt, type Operands, type Operator, type Operators } from './operands';

/** ND4J adds 1e-12 to the deviation. */
const MIN_VARIANCE = 1e-24;

const inLayout = (x: Value, isChannelsLast: unknown, work: (planes: Value) => Value): Value =>
  g.inChannelsFirst(g.ofRank(x, 4), work, !isChannelsLast);

/** The arguments are pairs for the kernel, stride, padding and dilation, and then 1 for SAME. */
function windowOf(x: Value, { integers }: Operands, kernel = integers.slice(0, 2)): Window {
  const [strides, before, dilations] = [2, 4, 6].map((at) => integers.slice(at, at + 2));
  if (integers[8] === 1) return g.windowOn(x, kernel, { strides, dilations, padding: 'same_upper' });
  return integers[8]
    ? unsupported('causal padding')
    : g.windowOn(x, kernel, { strides, dilations, before, after: before });
}

/** From each of the three orders that filters may have, to [outputs, inputs, height, width]. */
const FILTER_ORDERS = [[3, 2, 0, 1], count(4), [0, 3, 1, 2]];

const convolution =
  (isDepthwise: boolean): Operator =>
  (operands) => {
    const { x, input, inputs, integers } = operands;
    const filters = g.transpose(input(1), FILTER_ORDERS[integers[10] ?? 0] ?? []);
    const kernel = [g.lengthOf(filters, 2), g.lengthOf(filters, 3)];
    const own = isDepthwise ? g.reshape(g.transpose(filters, [1, 0, 2, 3]), [-1, 1, ...kernel]) : filters;
    const options = { bias: inputs[2], group: isDepthwise ? g.lengthOf(filters, 1) : 1 };
    return inLayout(x, integers[9], (planes) => g.convolve(planes, own, windowOf(planes, operands, kernel), options));
  };

const pooling =
  (op: 'MaxPool' | 'AveragePool'): Operator =>
  (operands) =>
    inLayout(operands.x, operands.integers[10], (planes) =>
      g.pool(op, planes, windowOf(planes, operands), { excludesPadding: !operands.integers[9] }),
    );

const linear = ({ x, input, integers }: Operands): Value => g.add(g.matMul(x, input(1), integers[0] === 1), input(2));

export const LAYERS: Operators = {
  matmul({ x, input, integers: [swapsFirst, swapsSecond, swapsResult], floats: [scale = 1] }) {
    const product = g.matMul(swapsFirst ? g.swapLast(x) : x, input(1), Boolean(swapsSecond));
    const scaled = scale === 1 ? product : g.multiply(product, scale);
    return swapsResult ? g.swapLast(scaled) : scaled;
  },
  xw_plus_b: linear,
  relu_layer: (operands) => g.relu(linear(operands)),
  biasadd: ({ x, input, flags }) => g.add(x, g.alongAxis(input(1), x, flags[0] ? 1 : -1)),
  conv2d: convolution(false),
  depthwise_conv2d: convolution(true),
  maxpool2d: pooling('MaxPool'),
  avgpool2d: pooling('AveragePool'),
  upsampling2d: ({ x, integers }) => inLayout(x, !integers[2], (planes) => g.upsampleBy(planes, integers.slice(0, 2))),
  batchnorm(operands) {
    const { x, input, integers, floats } = operands;
    const [hasGain, hasShift] = [integerAt(operands, 0), integerAt(operands, 1)];
    if (integers.length > 3) unsupported('a batch norm along several axes');
    const [gain, shift] = [hasGain ? input(3) : undefined, hasShift ? input(3 + hasGain) : undefined];
    const statistics = { mean: input(1), variance: input(2), epsilon: floats[0] ?? 0, gain, shift };
    return g.batchNorm(x, statistics, integers[2] ?? -1);
  },
  standardize: (operands) => g.standardise(operands.x, axesAt(operands, 1), MIN_VARIANCE),
  layer_norm: ({ x, input, inputs, integers, flags: [isChannelsFirst = true] }) =>
    g.scaleAndShift(g.standardise(x, integers, MIN_VARIANCE), input(1), inputs[2], isChannelsFirst ? 1 : -1),
};
