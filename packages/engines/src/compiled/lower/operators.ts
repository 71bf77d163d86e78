import type { Constant, GraphNode } from '@inferloom/formats/onnx/graph';
import { type Activation, isOnePixel, type Size, type Window } from '../network';
import { filled, type NetworkBuilder, refuse, type Value } from './builder';

/** One node, as its operator sees it. */
export interface Operands {
  network: NetworkBuilder;
  attributes: GraphNode['attributes'];
  /** Whether the model fixes its batch at 1. */
  isSingle: boolean;
  has(index: number): boolean;
  isConstant(index: number): boolean;
  value(index?: number): Value;
  constant(index: number): Constant;
}

type Operator = (operands: Operands) => Value;

const WHOLE_PIXEL: Omit<Window, 'size'> = { stride: [1, 1], pads: [0, 0, 0, 0] };
/** A depthwise window is unrolled, and a border is as wide as the widest padding. */
const LARGEST_WINDOW = 15;

/** A value that is still [N, C, H, W]. */
function planar(value: Value): Value {
  return value.channelsLast || value.shape ? refuse('this operator after a reshape or a transpose') : value;
}

/** A value whose second dimension is its channels: planar, or [N, C]. */
function channelsFirst(value: Value): Value {
  return value.shape?.length === 1 && isOnePixel(value.map) ? value : planar(value);
}

function windowOf({ attributes, value }: Operands, size: number[]): Window {
  const {
    strides = [1, 1],
    pads = [0, 0, 0, 0],
    dilations = [1, 1],
    auto_pad: automatic = 'NOTSET',
    ceil_mode: roundsUp,
  } = attributes;
  const [stride, given] = [strides, automatic === 'VALID' ? WHOLE_PIXEL.pads : pads] as [number[], number[]];
  if (size.length !== 2 || stride.length !== 2 || given.length !== 4 || String(dilations) !== '1,1' || roundsUp) {
    refuse('a window that is dilated, rounded up or not two-dimensional');
  }
  if (
    [...size, ...stride].some((length) => length < 1 || length > LARGEST_WINDOW) ||
    given.some((pad, i) => pad < 0 || pad >= (size[i % 2] as number))
  ) {
    refuse('a window of this size or padding');
  }
  const window = { size, stride, pads: given } as unknown as Window;
  if (!String(automatic).startsWith('SAME')) return window;
  const input =
    value().map.size ?? (String(stride) === '1,1' ? [1, 1] : refuse('automatic padding on a picture of any size'));
  const lacking = ([0, 1] as const).map(
    (axis) =>
      (Math.ceil(input[axis] / window.stride[axis]) - 1) * window.stride[axis] + window.size[axis] - input[axis],
  );
  // ONNX Runtime then moves the first window inwards, where other runtimes leave it at the edge.
  if (lacking.some((length) => length < -1)) refuse('automatic padding with a stride that is longer than the window');
  const [down, across] = lacking.map((length) => Math.max(0, length)) as [number, number];
  const before = automatic === 'SAME_UPPER' ? Math.floor : Math.ceil;
  return {
    ...window,
    pads: [before(down / 2), before(across / 2), down - before(down / 2), across - before(across / 2)],
  };
}

function vectorOf({ data }: Constant, length: number): Float32Array {
  return data.length === length ? data : refuse('a weight of the wrong size');
}

/** A constant that broadcasts along the channels alone, as one number a channel. */
function perChannel({ shape, data }: Constant, value: Value): Float32Array {
  const rank = value.shape ? value.shape.length + 1 : 4;
  if (shape.length > rank) refuse('this broadcast');
  if (data.length === 1) return filled(value.map.channels, data[0] as number);
  const { channels } = channelsFirst(value).map;
  return data.length === channels && shape.at(1 - rank) === channels ? data : refuse('this broadcast');
}

const conv: Operator = (operands) => {
  const { network, attributes, value, constant, has } = operands;
  const { map: input } = planar(value());
  const {
    shape: [outputs = 0, perGroup, ...size],
    data: filters,
  } = constant(1);
  const group = attributes.group ?? 1;
  const isDense = group === 1 && perGroup === input.channels;
  if (!isDense && !(group === input.channels && outputs === group && perGroup === 1)) refuse('a grouped convolution');
  const bias = has(2) ? vectorOf(constant(2), outputs) : filled(outputs, 0);
  return network.add(
    { kind: isDense ? 'conv' : 'depthwise', input, window: windowOf(operands, size), filters, bias },
    outputs,
  );
};

/** A dense layer is a convolution whose window is the whole map. `matrix` is [out, in], or else [in, out]. */
function dense({ network, value, constant }: Operands, isTransposed: boolean): Value {
  const { map: input, shape, channelsLast } = value();
  const { shape: dimensions, data } = constant(1);
  const [outputs = 0, inputs = 0] = isTransposed ? dimensions : dimensions.toReversed();
  const size = input.size ?? refuse('a dense layer on a picture of any size');
  if (
    shape?.length !== 1 ||
    dimensions.length !== 2 ||
    inputs !== input.channels * size[0] * size[1] ||
    (channelsLast && !isOnePixel(input))
  ) {
    refuse('this matrix product');
  }
  const filters = isTransposed
    ? data
    : data.map((_, i) => data[(i % inputs) * outputs + Math.floor(i / inputs)] as number);
  const layer = { kind: 'conv', input, window: { size, ...WHOLE_PIXEL }, filters, bias: filled(outputs, 0) } as const;
  return { ...network.add(layer, outputs), shape: [outputs] };
}

const gemm: Operator = (operands) => {
  const {
    network,
    attributes: { alpha = 1, beta = 1, transA, transB },
    has,
    constant,
  } = operands;
  if (transA) refuse('this matrix product');
  const product = dense(operands, Boolean(transB));
  const { channels } = product.map;
  const shift = has(2) ? perChannel(constant(2), product).map((term) => term * Number(beta)) : filled(channels, 0);
  return network.affine(product, filled(channels, Number(alpha)), shift);
};

const batchNorm: Operator = ({ network, attributes, value, constant }) => {
  if (attributes.training_mode) refuse('batch norm in training mode');
  const input = channelsFirst(value());
  const [gain, shift, mean, variance] = [1, 2, 3, 4].map((index) => vectorOf(constant(index), input.map.channels)) as [
    Float32Array,
    Float32Array,
    Float32Array,
    Float32Array,
  ];
  const scale = gain.map((each, i) => each / Math.sqrt((variance[i] as number) + Number(attributes.epsilon ?? 1e-5)));
  return network.affine(
    input,
    scale,
    shift.map((each, i) => each - (mean[i] as number) * (scale[i] as number)),
  );
};

function arithmetic(operation: 'add' | 'sub' | 'mul' | 'div'): Operator {
  return ({ network, value, constant, isConstant }) => {
    if (!isConstant(0) && !isConstant(1)) {
      return operation === 'div'
        ? refuse('a division by a computed value')
        : network.combine(operation, channelsFirst(value(0)), channelsFirst(value(1)));
    }
    const isFirst = isConstant(0);
    const input = value(isFirst ? 1 : 0);
    const terms = perChannel(constant(isFirst ? 0 : 1), input);
    const all = (number: number): Float32Array => filled(terms.length, number);
    if (operation === 'add') return network.affine(input, all(1), terms);
    if (operation === 'mul') return network.affine(input, terms, all(0));
    if (operation === 'sub')
      return network.affine(input, all(isFirst ? -1 : 1), isFirst ? terms : terms.map((term) => -term));
    if (isFirst) refuse('a division by a computed value');
    const inverses = terms.map((term) => 1 / term);
    // Folded into a bias of 0, an infinite factor would give NaN.
    return inverses.every(Number.isFinite) ? network.affine(input, inverses, all(0)) : refuse('a division by zero');
  };
}

function activation(describe: (operands: Operands) => Activation): Operator {
  return (operands) => operands.network.activate(operands.value(), describe(operands));
}

function pool(reduce: 'max' | 'mean', isGlobal: boolean): Operator {
  return (operands) => {
    const { network, attributes, value } = operands;
    const window = isGlobal ? undefined : windowOf(operands, (attributes.kernel_shape ?? []) as number[]);
    return network.add({
      kind: 'pool',
      input: planar(value()).map,
      reduce,
      window,
      countsPadding: Boolean(attributes.count_include_pad),
    });
  };
}

const pad: Operator = ({ network, attributes, value, constant, has }) => {
  const { map: input } = planar(value());
  const pads = has(1) ? [...constant(1).data] : ((attributes.pads ?? []) as number[]);
  const [images, before, top = 0, left = 0, moreImages, after = 0, bottom = 0, right = 0] = pads;
  const filler = has(2) ? constant(2).data[0] : (attributes.value ?? 0);
  const isZeros = (attributes.mode ?? 'constant') === 'constant' && filler === 0 && !has(3);
  // A block's spare lanes need not be zeros, so they cannot become channels.
  if (
    !isZeros ||
    pads.length !== 8 ||
    pads.some((each) => each < 0) ||
    images ||
    before ||
    moreImages ||
    (after && input.lanes > input.channels)
  ) {
    refuse('this padding');
  }
  return network.add({ kind: 'copy', input, factor: [1, 1], pads: [top, left, bottom, right] }, input.channels + after);
};

const resize: Operator = ({ network, attributes, value, constant, has }) => {
  const {
    mode = 'nearest',
    coordinate_transformation_mode: grid = 'half_pixel',
    nearest_mode: rounding = 'round_prefer_floor',
    axes,
  } = attributes;
  const repeats =
    mode === 'nearest' &&
    (grid === 'asymmetric' ? rounding === 'floor' : grid === 'half_pixel' && String(rounding).startsWith('round'));
  const [images, channels, ...factor] = has(2) && !has(3) ? constant(2).data : [];
  if (
    !repeats ||
    axes ||
    images !== 1 ||
    channels !== 1 ||
    factor.length !== 2 ||
    !factor.every((each) => Number.isInteger(each) && each > 0)
  ) {
    refuse('a resize that does not just repeat pixels');
  }
  return network.add({
    kind: 'copy',
    input: planar(value()).map,
    factor: factor as unknown as Size,
    pads: WHOLE_PIXEL.pads,
  });
};

/** The first dimension must stay the batch. */
const reshape: Operator = ({ attributes, value, constant, isSingle }) => {
  const input = value();
  const [first, ...shape] = constant(1).data;
  const { channels, size } = input.map;
  const product = shape.reduce((total, length) => total * length, 1);
  const keepsBatch =
    first === 0 || (first === 1 && isSingle) || (first === -1 && size && product === channels * size[0] * size[1]);
  if (!keepsBatch || attributes.allowzero || shape.includes(0) || shape.filter((length) => length < 0).length > 1)
    refuse('this reshape');
  return { ...input, shape };
};

const flatten: Operator = ({ attributes, value }) =>
  (attributes.axis ?? 1) === 1 ? { ...value(), shape: [-1] } : refuse('this reshape');

export const OPERATORS: Record<string, Operator> = {
  Conv: conv,
  Gemm: gemm,
  MatMul: (operands) => dense(operands, false),
  BatchNormalization: batchNorm,
  Add: arithmetic('add'),
  Sub: arithmetic('sub'),
  Mul: arithmetic('mul'),
  Div: arithmetic('div'),
  Relu: activation(() => ({ kind: 'relu' })),
  Sigmoid: activation(() => ({ kind: 'sigmoid' })),
  PRelu: activation(({ value, constant }) => ({ kind: 'prelu', slopes: perChannel(constant(1), value()) })),
  LeakyRelu: activation(({ value, attributes }) => ({
    kind: 'prelu',
    slopes: filled(value().map.channels, Number(attributes.alpha ?? 0.01)),
  })),
  Clip: activation(({ attributes, has, constant }) => ({
    kind: 'clip',
    least: Number(has(1) ? constant(1).data[0] : (attributes.min ?? -Infinity)),
    most: Number(has(2) ? constant(2).data[0] : (attributes.max ?? Infinity)),
  })),
  MaxPool: pool('max', false),
  AveragePool: pool('mean', false),
  GlobalMaxPool: pool('max', true),
  GlobalAveragePool: pool('mean', true),
  Pad: pad,
  Resize: resize,
  Reshape: reshape,
  Flatten: flatten,
  Transpose: ({ attributes, value }) =>
    String(attributes.perm) === '0,2,3,1' ? { ...planar(value()), channelsLast: true } : refuse('this transpose'),
  Identity: ({ value }) => value(),
  Dropout: ({ value, has }) => (has(2) ? refuse('dropout with a training mode') : value()),
};
