// Convolutions and pools: a window that slides over the axes which follow the batch and the channels.
import { invalid } from '../errors';
import { type Dim, isKnown, mayEqual, product, show, unknown } from './dims';
import type { Inputs, Operand, Operator, Operators } from './operator';

/** How a window slides along one axis. `before` and `after` are its padding. */
export interface Slide {
  kernel: number;
  stride: number;
  dilation: number;
  before: number;
  after: number;
}

type Attributes = Record<'kernel_shape' | 'strides' | 'dilations' | 'pads', number[]> &
  Record<'output_padding' | 'output_shape', number[]> & { auto_pad: string; group: number; ceil_mode: number };

/** The length that a window covers, with its gaps. */
export const spanOf = ({ kernel, dilation }: Slide): number => (kernel - 1) * dilation + 1;

/** How many positions a window with explicit padding takes along an axis. */
export function positionsOf(slide: Slide, length: Dim, round = Math.floor): Dim {
  const spare = slide.before + slide.after - spanOf(slide);
  if (!isKnown(length)) return slide.stride === 1 && spare === -1 ? length : unknown();
  if (length + spare < 0) invalid(`a window of ${spanOf(slide)} is larger than an axis of ${length}`);
  return round((length + spare) / slide.stride) + 1;
}

/** As in PyTorch: the count is rounded up, but no window starts in the padding at the end. */
export function positionsRoundedUp(slide: Slide, length: Dim): Dim {
  const positions = positionsOf(slide, length, Math.ceil);
  if (!isKnown(positions) || !isKnown(length)) return positions;
  return (positions - 1) * slide.stride >= slide.before + length ? positions - 1 : positions;
}

const isSamePadding = ({ auto_pad: padding }: Partial<Attributes>): boolean => !!padding?.startsWith('SAME');

/** Applies `lengthOf` to each axis that the window slides along. */
function mapSlides(
  { shape }: Operand,
  kernel: Dim[],
  { strides, dilations, pads: given, auto_pad: padding }: Partial<Attributes>,
  lengthOf: (slide: Slide, length: Dim, axis: number) => Dim,
): Dim[] {
  if (kernel.length !== shape.length - 2) invalid(`a kernel of ${show(kernel)} does not suit ${show(shape)}`);
  const pads = padding === 'VALID' ? undefined : given;
  return kernel.map((size, axis) => {
    const [stride = 1, dilation = 1] = [strides?.[axis], dilations?.[axis]];
    const [before = 0, after = 0] = [pads?.[axis], pads?.[axis + kernel.length]];
    if (!isKnown(size)) return unknown();
    return lengthOf({ kernel: size, stride, dilation, before, after }, shape[axis + 2] as Dim, axis);
  });
}

const outputLengths = (x: Operand, kernel: Dim[], attributes: Partial<Attributes>): Dim[] =>
  mapSlides(x, kernel, attributes, (slide, length) => {
    if (!isSamePadding(attributes)) return (attributes.ceil_mode ? positionsRoundedUp : positionsOf)(slide, length);
    return slide.stride === 1 ? length : isKnown(length) ? Math.ceil(length / slide.stride) : unknown();
  });

function filtersIn([, filters]: Inputs<Operand>): [Dim, Dim, ...Dim[]] {
  return filters && filters.shape.length > 2 ? (filters.shape as [Dim, Dim]) : invalid('it has no filters');
}

function checkChannels({ shape }: Operand, channels: Dim): void {
  if (!mayEqual(shape[1], channels)) invalid(`its filters take ${channels} channels, but it is given ${show(shape)}`);
}

const conv: Operator<Attributes> = {
  infer(inputs, { attributes }) {
    const [x, [outputs, perGroup, ...kernel]] = [inputs[0], filtersIn(inputs)];
    checkChannels(x, product([perGroup, attributes.group ?? 1]));
    return { shape: [x.shape[0] as Dim, outputs, ...outputLengths(x, kernel, attributes)] };
  },
};

const convTranspose: Operator<Attributes> = {
  infer(inputs, { attributes }) {
    const [x, [channels, perGroup, ...kernel]] = [inputs[0], filtersIn(inputs)];
    checkChannels(x, channels);
    const lengths = mapSlides(x, kernel, attributes, (slide, length, axis) => {
      if (isSamePadding(attributes)) return product([length, slide.stride]);
      const added = spanOf(slide) - slide.before - slide.after + (attributes.output_padding?.[axis] ?? 0);
      return isKnown(length) ? (length - 1) * slide.stride + added : unknown();
    });
    const sizes = attributes.output_shape?.slice(-kernel.length) ?? lengths;
    return { shape: [x.shape[0] as Dim, product([perGroup, attributes.group ?? 1]), ...sizes] };
  },
};

/** MaxPool's second output holds indices. */
const pool: Operator<Attributes> = {
  infer: ([x], { attributes, index }) => ({
    type: index === 0 ? x.type : 'int64',
    shape: [...x.shape.slice(0, 2), ...outputLengths(x, attributes.kernel_shape ?? [], attributes)],
  }),
};

const globalPool: Operator = { infer: ([{ shape }]) => ({ shape: shape.map((dim, axis) => (axis < 2 ? dim : 1)) }) };

export const WINDOWS: Operators = {
  Conv: conv,
  ConvTranspose: convTranspose,
  MaxPool: pool,
  AveragePool: pool,
  GlobalMaxPool: globalPool,
  GlobalAveragePool: globalPool,
};
