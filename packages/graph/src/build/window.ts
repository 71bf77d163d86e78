import { invalid, unsupported } from '../errors';
import type { Attributes } from '../graph';
import { count, isKnown, show } from '../ops/dims';
import { type Slide, spanOf } from '../ops/windows';
import type { Value } from './value';

export interface Window {
  slides: Slide[];
  padding: 'explicit' | 'same_upper' | 'same_lower';
}

export interface WindowOptions {
  strides?: number[];
  dilations?: number[];
  before?: number[];
  after?: number[];
  /** TensorFlow's SAME is `same_upper`, and its VALID is `explicit` with no numbers. */
  padding?: Window['padding'];
}

/** A window on the axes of `x` that follow its batch and channels. */
export function windowOn(x: Value, kernel: number[], options: WindowOptions = {}): Window {
  const rank = x.shape.length - 2;
  if (rank < 1 || kernel.length !== rank || !kernel.every((length) => Number.isInteger(length) && length >= 1))
    invalid(`a kernel of [${kernel}] does not suit ${show(x.shape)}`);
  const column = (name: string, least: number, numbers: number[] = []): number[] => {
    if (numbers.length === 0) return count(rank).fill(least);
    if (numbers.length !== rank) invalid(`${name} of [${numbers}] does not suit ${show(x.shape)}`);
    const isValid = numbers.every((each) => Number.isInteger(each) && each >= least && each < 2 ** 16);
    return isValid ? numbers : unsupported(`${name} of [${numbers}]`);
  };
  const columns = [
    column('a stride', 1, options.strides),
    column('a dilation', 1, options.dilations),
    column('a padding', 0, options.before),
    column('a padding', 0, options.after),
  ];
  const slides = kernel.map((length, axis) => {
    const [stride, dilation, before, after] = columns.map((each) => each[axis]) as [number, number, number, number];
    return { kernel: length, stride, dilation, before, after };
  });
  return { slides, padding: options.padding ?? 'explicit' };
}

/** Turns automatic padding into numbers, unless it depends on a length that is free. */
export function resolvePadding(window: Window, x: Value): Window {
  const lengths = window.slides.map(({ stride, kernel, dilation }, axis) => {
    const length = x.shape[axis + 2];
    // An even kernel with a stride of 2 has the same leading padding at any length, and never reads a spare trailing pad.
    const isHalving = stride === 2 && kernel % 2 === 0 && dilation === 1 && window.padding === 'same_upper';
    return stride === 1 || kernel === 1 || (isHalving && !isKnown(length)) ? 1 : length;
  });
  if (window.padding === 'explicit') return window;
  if (!lengths.every(isKnown)) {
    const hasGaps = window.slides.some((slide) => slide.dilation > 1 || slide.kernel < slide.stride);
    return hasGaps ? unsupported('automatic padding on a free size, for a window that skips pixels,') : window;
  }
  const slides = window.slides.map((slide, axis) => {
    const length = lengths[axis] as number;
    const total = Math.max(0, (Math.ceil(length / slide.stride) - 1) * slide.stride + spanOf(slide) - length);
    const before = (window.padding === 'same_upper' ? Math.floor : Math.ceil)(total / 2);
    return { ...slide, before, after: total - before };
  });
  return { slides, padding: 'explicit' };
}

export function onnxWindow({ slides, padding }: Window): Attributes {
  const column = (key: keyof Slide): number[] => slides.map((slide) => slide[key]);
  return {
    kernel_shape: column('kernel'),
    strides: column('stride'),
    ...(slides.some(({ dilation }) => dilation > 1) && { dilations: column('dilation') }),
    ...(padding === 'explicit'
      ? { pads: [...column('before'), ...column('after')] }
      : { auto_pad: padding.toUpperCase() }),
  };
}
