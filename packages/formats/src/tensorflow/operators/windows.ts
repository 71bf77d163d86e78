import { convolve, deconvolve } from '@inferloom/graph/build/convolution';
import { apply, cast, divide, multiply, subtract } from '@inferloom/graph/build/elementwise';
import { lengthOf, numbersIn, ofRank } from '@inferloom/graph/build/known';
import { inChannelsFirst } from '@inferloom/graph/build/layout';
import { gather, lengthsOf, shapeFrom, transpose } from '@inferloom/graph/build/move';
import { pool } from '@inferloom/graph/build/pooling';
import { reshape } from '@inferloom/graph/build/reshape';
import { pad } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { integers } from '@inferloom/graph/build/value';
import type { Window } from '@inferloom/graph/build/window';
import { windowOn } from '@inferloom/graph/build/window';
import { unsupported } from '@inferloom/graph/errors';
import { count, isKnown } from '@inferloom/graph/ops/dims';
import { dimsIn } from '@inferloom/graph/ops/operands';
import { spanOf } from '@inferloom/graph/ops/windows';
import type { Attributes } from '../attributes';
import { named, type Operands, type Operator, type Operators, refineShape } from './operands';

export function isChannelsFirst(attributes: Attributes): boolean {
  return attributes.choice('data_format', ['NHWC', 'NCHW', 'NDHWC', 'NCDHW'], 'NHWC').startsWith('NC');
}

export function inLayout(attributes: Attributes, x: Value, work: (planes: Value) => Value): Value {
  return isChannelsFirst(attributes) ? work(ofRank(x, 4, 5)) : inChannelsFirst(ofRank(x, 4, 5), work);
}

/** TensorFlow lists a number for the batch and the channels too, which must be `neutral`. */
function spatial(attributes: Attributes, numbers: number[], neutral = 1): number[] {
  const [batch = neutral, ...rest] = numbers;
  const channels = (isChannelsFirst(attributes) ? rest.shift() : rest.pop()) ?? neutral;
  return batch === neutral && channels === neutral ? rest : unsupported('a window across the batch or the channels');
}

function windowFor(
  attributes: Attributes,
  planes: Value,
  kernel: number[],
  strides = attributes.integers('strides'),
): Window {
  const padding = attributes.choice('padding', ['SAME', 'VALID', 'EXPLICIT']);
  const pairs = attributes.integers('explicit_paddings', []);
  const [before, after] = [0, 1].map((side) =>
    spatial(
      attributes,
      pairs.filter((_, at) => at % 2 === side),
      0,
    ),
  );
  return windowOn(planes, kernel, {
    strides: spatial(attributes, strides),
    dilations: spatial(attributes, attributes.integers('dilations', [])),
    ...(padding === 'EXPLICIT' && { before, after }),
    padding: padding === 'SAME' ? 'same_upper' : 'explicit',
  });
}

/** From [...kernel, a, b] to [b, a, ...kernel]. */
function onnxFilters(filters: Value): { filters: Value; kernel: number[] } {
  const axes = count(ofRank(filters, 4, 5).shape.length - 2);
  return {
    filters: transpose(filters, [axes.length + 1, axes.length, ...axes]),
    kernel: axes.map((axis) => lengthOf(filters, axis)),
  };
}

function convolution({ input, attributes }: Operands, given: Value): Value {
  const { filters, kernel } = onnxFilters(given);
  return inLayout(attributes, input(), (planes) => {
    const channels = planes.shape[1];
    const group = isKnown(channels) ? channels / lengthOf(filters, 1) : 1;
    return convolve(planes, filters, windowFor(attributes, planes, kernel), { group });
  });
}

/** A transposed convolution. It is told the size of its result, which settles what is cut from each side. */
const deconvolution: Operator = ({ input, attributes }) => {
  const { filters, kernel } = onnxFilters(input(1));
  const axes = count(kernel.length, isChannelsFirst(attributes) ? 2 : 1);
  const sizes = cast(dimsIn(input()).length === kernel.length ? input() : gather(input(), integers(axes), 0), 'int64');
  return inLayout(attributes, input(2), (planes) => {
    const { slides, padding } = windowFor(attributes, planes, kernel);
    const column = (pick: (slide: Window['slides'][number]) => number): Value => integers(slides.map(pick));
    const reached = multiply(
      lengthsOf(planes, ...count(kernel.length, 2)),
      column(({ stride }) => stride),
    );
    const spare = subtract(
      subtract(
        reached,
        column((slide) => slide.stride - spanOf(slide)),
      ),
      sizes,
    );
    const before = padding === 'explicit' ? column((slide) => slide.before) : divide(apply('Max', [spare, 0]), 2);
    const after = subtract(spare, before);
    const cut = (befores: number[], afters: number[]): Value => {
      const cuts = slides.map((slide, at) => ({ ...slide, before: befores[at] ?? 0, after: afters[at] ?? 0 }));
      return deconvolve(planes, filters, { slides: cuts, padding: 'explicit' });
    };
    if (dimsIn(after).every(isKnown)) return cut(numbersIn(before, 'a padding'), numbersIn(after, 'a padding'));
    const made = pad(cut([], []), multiply(shapeFrom(0, 0, before, 0, 0, after), -1));
    return refineShape(made, [planes.shape[0] ?? 1, lengthOf(filters, 1), ...dimsIn(sizes)]);
  });
};

function pooling(
  op: 'MaxPool' | 'AveragePool',
  { input, attributes }: Operands,
  sizes: number[],
  strides?: number[],
): Value {
  return inLayout(attributes, input(), (planes) =>
    pool(op, planes, windowFor(attributes, planes, spatial(attributes, sizes), strides)),
  );
}

export const WINDOWS: Operators = {
  ...named('Conv2D Conv3D', (operands) => convolution(operands, operands.input(1))),
  ...named('Conv2DBackpropInput Conv3DBackpropInputV2', deconvolution),
  ...named('MaxPool MaxPool3D', (operands) => pooling('MaxPool', operands, operands.attributes.integers('ksize'))),
  ...named('AvgPool AvgPool3D', (operands) => pooling('AveragePool', operands, operands.attributes.integers('ksize'))),
  MaxPoolV2: (operands) =>
    pooling('MaxPool', operands, numbersIn(operands.input(1), 'a window'), numbersIn(operands.input(2), 'a stride')),
  DepthwiseConv2dNative(operands) {
    const filters = ofRank(operands.input(1), 4);
    return convolution(operands, reshape(filters, [lengthOf(filters, 0), lengthOf(filters, 1), 1, -1]));
  },
};
