import { invalid } from '../errors';
import { count, show } from '../ops/dims';
import { type Slide, spanOf } from '../ops/windows';
import { lengthOf, ofRank } from './known';
import { scaleAndShift } from './normalisation';
import { type Margins, padMargins } from './pad';
import { reshape } from './reshape';
import { emit, type Value } from './value';
import { onnxWindow, resolvePadding, type Window, windowOn } from './window';

export interface ConvolutionOptions {
  group?: number;
  /** One number for each output channel, in any shape. */
  bias?: Value;
}

/** Filters are [·, ·, ...kernel]. */
function checkFilters(x: Value, filters: Value, { slides }: Window, group: number): void {
  const lengths = ofRank(filters, ofRank(x, 3, 5).shape.length).shape.map((_, axis) => lengthOf(filters, axis));
  const [first, , ...kernel] = lengths as [number, number];
  const hasKernel = String(kernel) === String(slides.map((slide) => slide.kernel));
  if (lengths.includes(0) || filters.type !== x.type || !hasKernel || !(group >= 1) || first % group !== 0)
    invalid(`${filters.type} ${show(filters.shape)} are not its filters`);
}

/** A convolution whose kernel is 1 on every axis. */
export const pointwise = (x: Value, filters: Value, bias?: Value): Value =>
  convolve(x, filters, windowOn(x, count(x.shape.length - 2).fill(1)), { bias });

/** `x` is channels-first, and the filters are [outputs, inputs / group, ...kernel]. */
export function convolve(x: Value, filters: Value, given: Window, { group = 1, bias }: ConvolutionOptions = {}): Value {
  checkFilters(x, filters, given, group);
  const inputs = bias ? [x, filters, reshape(bias, [lengthOf(filters, 0)])] : [x, filters];
  return emit('Conv', inputs, { ...onnxWindow(resolvePadding(given, x)), group });
}

/**
 * A transposed convolution, whose filters are [inputs, outputs / group, ...kernel]. The window's `before` and `after`
 * are cut from the whole result, and a negative `after` adds zeros. SAME padding gives the length times the stride.
 */
export function deconvolve(
  x: Value,
  filters: Value,
  window: Window,
  { group = 1, bias }: ConvolutionOptions = {},
): Value {
  checkFilters(x, filters, window, group);
  const cuts = window.slides.map((slide): Slide => {
    if (window.padding === 'explicit') return slide;
    const spare = spanOf(slide) - slide.stride;
    const before = (window.padding === 'same_upper' ? Math.floor : Math.ceil)(Math.max(0, spare) / 2);
    return { ...slide, before, after: spare - before };
  });
  const slides = cuts.map((slide) => ({ ...slide, after: Math.max(0, slide.after) }));
  const made = emit('ConvTranspose', [x, filters], { ...onnxWindow({ slides, padding: 'explicit' }), group });
  const margins: Margins = cuts.map(({ after }) => [0, Math.max(0, -after)]);
  return scaleAndShift(padMargins(made, margins), undefined, bias);
}
