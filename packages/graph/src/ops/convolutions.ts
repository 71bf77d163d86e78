import { invalid } from '../errors';
import { add, map } from '../tensor/map';
import { contiguous } from '../tensor/move';
import { transposed, type View } from '../tensor/view';
import { convolve, linksOf } from '../tensor/windows';
import { count, type Dim, isKnown, mayEqual, product, quotient, show, unknown } from './dims';
import { alongAxis } from './operands';
import type { Evaluated, Inputs, Operand, Operator, Operators } from './operator';
import { isSamePadding, mapSlides, outputLengths, spanOf, sweepsOf, type WindowAttributes } from './windows';

type Attributes = WindowAttributes & Record<'output_padding' | 'output_shape', number[]> & { group: number };

function filtersIn([, filters]: Inputs<Operand>, group = 1): [Dim, Dim, ...Dim[]] {
  const shape = filters && filters.shape.length > 2 ? (filters.shape as [Dim, Dim]) : invalid('it has no filters');
  const isWhole = group >= 1 && (!isKnown(shape[0]) || quotient(shape[0], group) !== undefined);
  return isWhole ? shape : invalid(`filters of ${show(shape)} do not make ${group} groups`);
}

function checkChannels({ shape }: Operand, channels: Dim): void {
  if (!mayEqual(shape[1], channels)) invalid(`its filters take ${channels} channels, but it is given ${show(shape)}`);
}

const withBias = (sums: View, bias: View | undefined, output: Omit<Evaluated, 'data'>): View =>
  map(add, [sums, alongAxis(bias, output.shape, 1)], output);

const conv: Operator<Attributes> = {
  isCostly: true,
  infer(inputs, { attributes }) {
    const [x, [outputs, perGroup, ...kernel]] = [inputs[0], filtersIn(inputs, attributes.group)];
    checkChannels(x, product([perGroup, attributes.group ?? 1]));
    return { shape: [x.shape[0] as Dim, outputs, ...outputLengths(x, kernel, attributes)] };
  },
  evaluate(inputs, { attributes }, output) {
    const [x, filters, bias] = inputs as [Evaluated, Evaluated, Evaluated?];
    const links = linksOf(sweepsOf(x.shape, filters.shape.slice(2), attributes, output.shape));
    return withBias(convolve(x, filters, links, output.shape), bias, output);
  },
};

const convTranspose: Operator<Attributes> = {
  isCostly: true,
  infer(inputs, { attributes }) {
    const [x, [channels, perGroup, ...kernel]] = [inputs[0], filtersIn(inputs, attributes.group)];
    checkChannels(x, channels);
    const lengths = mapSlides<Dim>(x.shape, kernel, attributes, (slide, length, axis) => {
      if (isSamePadding(attributes)) return product([length, slide.stride]);
      const added = spanOf(slide) - slide.before - slide.after + (attributes.output_padding?.[axis] ?? 0);
      return isKnown(length) ? (length - 1) * slide.stride + added : unknown();
    });
    const sizes = attributes.output_shape?.slice(-kernel.length) ?? lengths;
    if (sizes.length !== kernel.length || sizes.some((size) => isKnown(size) && size < 0))
      invalid(`its output cannot be ${show(sizes)}`);
    return { shape: [x.shape[0] as Dim, product([perGroup, attributes.group ?? 1]), ...sizes] };
  },
  // It has the links of the convolution that goes from its output to its input, the other way round.
  evaluate(inputs, { attributes }, output) {
    const [x, filters, bias] = inputs as [Evaluated, Evaluated, Evaluated?];
    const [{ group = 1, auto_pad: padding }, [channels = 0, width = 0, ...kernel]] = [attributes, filters.shape];
    const sweeps = sweepsOf(output.shape, kernel, attributes, x.shape).map((sweep, axis) => {
      if (!attributes.output_shape && !isSamePadding(attributes)) return sweep;
      const whole = (sweep.positions - 1) * sweep.stride + spanOf(sweep) + (attributes.output_padding?.[axis] ?? 0);
      const round = padding === 'SAME_UPPER' ? Math.floor : Math.ceil;
      return { ...sweep, before: round(Math.max(0, whole - sweep.length) / 2) };
    });
    const { windows, taps, elements } = linksOf(sweeps);
    const grouped = { shape: [group, channels / group, width, ...kernel], data: contiguous(filters) };
    const data = contiguous(transposed(grouped, [0, 2, 1, ...count(kernel.length, 3)]));
    const turned = { shape: [group * width, channels / group, ...kernel], data };
    return withBias(convolve(x, turned, { windows: elements, taps, elements: windows }, output.shape), bias, output);
  },
};

export const CONVOLUTIONS = { Conv: conv, ConvTranspose: convTranspose } satisfies Operators;
