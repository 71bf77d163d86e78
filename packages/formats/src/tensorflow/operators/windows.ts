import * as g from '@inferloom/graph/build';
import { count, dimsIn, isKnown, spanOf, unsupported, type Value, type Window } from '@inferloom/graph/build';
import type { NodeAttributes } from '../attributes';
import type { Operands, Operator, Operators } from './operands';

export function isChannelsFirst(attributes: NodeAttributes): boolean {
  return attributes.choice('data_format', ['NHWC', 'NCHW', 'NDHWC', 'NCDHW'], 'NHWC').startsWith('NC');
}

export function inLayout(attributes: NodeAttributes, x: Value, work: (planes: Value) => Value): Value {
  return g.inChannelsFirst(g.ofRank(x, 4, 5), work, isChannelsFirst(attributes));
}

/** TensorFlow lists a number for the batch and the channels too, which must be `neutral`. */
function spatial(attributes: NodeAttributes, numbers: number[], neutral = 1): number[] {
  const [batch = neutral, ...rest] = numbers;
  const channels = (isChannelsFirst(attributes) ? rest.shift() : rest.pop()) ?? neutral;
  return batch === neutral && channels === neutral ? rest : unsupported('a window across the batch or the channels');
}

function windowFor(
  attributes: NodeAttributes,
  planes: Value,
  kernel: number[],
  strides = attributes.integers('strides'),
): Window {
  const padding = attributes.choice('padding', ['SAME', 'VALID', 'EXPLICIT']);
  const pairs = attributes.integers('explicit_paddings', []);
  const sides = [0, 1].map((side) => pairs.filter((_, at) => at % 2 === side));
  const [before, after] = sides.map((side) => spatial(attributes, side, 0));
  return g.windowOn(planes, kernel, {
    strides: spatial(attributes, strides),
    dilations: spatial(attributes, attributes.integers('dilations', [])),
    ...(padding === 'EXPLICIT' && { before, after }),
    padding: padding === 'SAME' ? 'same_upper' : 'explicit',
  });
}

function onnxFilters(given: Value): { filters: Value; kernel: number[] } {
  const kernel = count(g.ofRank(given, 4, 5).shape.length - 2).map((axis) => g.lengthOf(given, axis));
  return { filters: g.kernelLast(given), kernel };
}

function convolution({ input, attributes }: Operands, given: Value): Value {
  const { filters, kernel } = onnxFilters(given);
  return inLayout(attributes, input(), (planes) => {
    const channels = planes.shape[1];
    const group = isKnown(channels) ? channels / g.lengthOf(filters, 1) : 1;
    return g.convolve(planes, filters, windowFor(attributes, planes, kernel), { group });
  });
}

/** A transposed convolution. It is told the size of its result, which settles what is cut from each side. */
const deconvolution: Operator = ({ input, attributes }) => {
  const { filters, kernel } = onnxFilters(input(1));
  const axes = count(kernel.length, isChannelsFirst(attributes) ? 2 : 1);
  const sizes = g.cast(
    dimsIn(input()).length === kernel.length ? input() : g.gather(input(), g.integers(axes), 0),
    'int64',
  );
  return inLayout(attributes, input(2), (planes) => {
    const { slides, padding } = windowFor(attributes, planes, kernel);
    const strides = g.integers(slides.map(({ stride }) => stride));
    const gaps = g.integers(slides.map((slide) => slide.stride - spanOf(slide)));
    const spare = g.subtract(g.subtract(g.multiply(g.lengthsFrom(planes, 2), strides), gaps), sizes);
    const before =
      padding === 'explicit' ? g.integers(slides.map((slide) => slide.before)) : g.divide(g.max(spare, 0), 2);
    const after = g.subtract(spare, before);
    const cut = (befores: number[], afters: number[]): Value => {
      const cuts = slides.map((slide, at) => ({ ...slide, before: befores[at] ?? 0, after: afters[at] ?? 0 }));
      return g.deconvolve(planes, filters, { slides: cuts, padding: 'explicit' });
    };
    if (dimsIn(after).every(isKnown)) return cut(g.numbersIn(before, 'a padding'), g.numbersIn(after, 'a padding'));
    const made = g.pad(cut([], []), g.multiply(g.shapeFrom(0, 0, before, 0, 0, after), -1));
    return g.refineShape(made, [planes.shape[0] ?? 1, g.lengthOf(filters, 1), ...dimsIn(sizes)]);
  });
};

function pooling(op: 'MaxPool' | 'AveragePool', operands: Operands, sizes?: number[], strides?: number[]): Value {
  const { input, attributes } = operands;
  const kernel = spatial(attributes, sizes ?? attributes.integers('ksize'));
  return inLayout(attributes, input(), (planes) => g.pool(op, planes, windowFor(attributes, planes, kernel, strides)));
}

export const WINDOWS: Operators = {
  'Conv2D Conv3D': (operands) => convolution(operands, operands.input(1)),
  'Conv2DBackpropInput Conv3DBackpropInputV2': deconvolution,
  'MaxPool MaxPool3D': (operands) => pooling('MaxPool', operands),
  'AvgPool AvgPool3D': (operands) => pooling('AveragePool', operands),
  MaxPoolV2: (operands) =>
    pooling(
      'MaxPool',
      operands,
      g.numbersIn(operands.input(1), 'a window'),
      g.numbersIn(operands.input(2), 'a stride'),
    ),
  DepthwiseConv2dNative(operands) {
    const filters = g.ofRank(operands.input(1), 4);
    return convolution(operands, g.reshape(filters, [g.lengthOf(filters, 0), g.lengthOf(filters, 1), 1, -1]));
  },
};
