// What convolutions and pools share: a window that slides over the axes which follow the batch and the channels.
import { invalid } from '../errors';
import type { Sweep } from '../tensor/windows';
import { type Dim, isKnown, show, unknown } from './dims';
import type { Operand } from './operator';

/** How a window slides along one axis. `before` and `after` are its padding. */
export interface Slide {
  kernel: number;
  stride: number;
  dilation: number;
  before: number;
  after: number;
}

export type WindowAttributes = Record<'kernel_shape' | 'strides' | 'dilations' | 'pads', number[]> & {
  auto_pad: string;
  ceil_mode: number;
};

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

export const isSamePadding = ({ auto_pad: padding }: Partial<WindowAttributes>): boolean =>
  !!padding?.startsWith('SAME');

/** Applies `describe` to each axis that the window slides along. A free length of the kernel gives a free length. */
export function mapSlides<Result>(
  shape: Dim[],
  kernel: Dim[],
  { strides, dilations, pads: given, auto_pad: padding }: Partial<WindowAttributes>,
  describe: (slide: Slide, length: Dim, axis: number) => Result,
): (Result | string)[] {
  if (kernel.length !== shape.length - 2) invalid(`a kernel of ${show(kernel)} does not suit ${show(shape)}`);
  const pads = padding === 'VALID' ? undefined : given;
  return kernel.map((size, axis) => {
    const [stride = 1, dilation = 1] = [strides?.[axis], dilations?.[axis]];
    const [before = 0, after = 0] = [pads?.[axis], pads?.[axis + kernel.length]];
    if (!isKnown(size)) return unknown();
    if (!(Math.min(size, stride, dilation) >= 1)) invalid('a window has a size, a stride or a dilation below 1');
    return describe({ kernel: size, stride, dilation, before, after }, shape[axis + 2] as Dim, axis);
  });
}

export const outputLengths = (x: Operand, kernel: Dim[], attributes: Partial<WindowAttributes>): Dim[] =>
  mapSlides(x.shape, kernel, attributes, (slide, length) => {
    if (!isSamePadding(attributes)) return (attributes.ceil_mode ? positionsRoundedUp : positionsOf)(slide, length);
    return slide.stride === 1 ? length : isKnown(length) ? Math.ceil(length / slide.stride) : unknown();
  });

/** The slides over a tensor of `shape` that give one of `result`, with any automatic padding spelt out. */
export function sweepsOf(
  shape: number[],
  kernel: number[],
  attributes: Partial<WindowAttributes>,
  result: number[],
): (Slide & Sweep)[] {
  return mapSlides(shape, kernel, attributes, (slide, _, axis) => {
    const [length, positions] = [shape[axis + 2] as number, result[axis + 2] as number];
    if (!isSamePadding(attributes)) return { ...slide, length, positions };
    const padding = Math.max(0, (positions - 1) * slide.stride + spanOf(slide) - length);
    const before = (attributes.auto_pad === 'SAME_UPPER' ? Math.floor : Math.ceil)(padding / 2);
    return { ...slide, length, positions, before, after: padding - before };
  }) as (Slide & Sweep)[];
}
