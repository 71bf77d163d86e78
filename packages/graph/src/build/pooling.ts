import { unsupported } from '../errors';
import { type Dim, isKnown } from '../ops/dims';
import { positionsOf, positionsRoundedUp, spanOf } from '../ops/windows';
import { type Margins, padMargins } from './pad';
import { emit, scalar, type Value } from './value';
import { onnxWindow, resolvePadding, type Window } from './window';

export interface PoolOptions {
  /** `ceil_torch` rounds up, but starts no window in the padding at the end. */
  rounding?: 'floor' | 'ceil' | 'ceil_torch';
  /** Whether an average leaves the padding out of its count, as TensorFlow's does. */
  excludesPadding?: boolean;
}

const LOWEST_FLOAT = -3.4028234663852886e38;

/** Pads `x` with a Pad node, and gives the window that is left. */
export function withoutPadding(x: Value, { slides }: Window, fillValue: number): [Value, Window] {
  const margins: Margins = slides.map(({ before, after }) => [before, after]);
  const bare = slides.map((slide) => ({ ...slide, before: 0, after: 0 }));
  return [padMargins(x, margins, scalar(x.type, fillValue)), { slides: bare, padding: 'explicit' }];
}

/** Rounds up by padding the end, since engines disagree about `ceil_mode`. */
function roundedUp(window: Window, x: Value, rounding: PoolOptions['rounding']): Window {
  const slides = window.slides.map((slide, axis) => {
    const length = x.shape[axis + 2] as Dim;
    const steps = rounding === 'ceil' ? positionsOf(slide, length, Math.ceil) : positionsRoundedUp(slide, length);
    const needed =
      isKnown(steps) && isKnown(length)
        ? (steps - 1) * slide.stride + spanOf(slide) - slide.before - length
        : Math.min(slide.after + slide.stride, spanOf(slide)) - 1;
    return { ...slide, after: Math.max(slide.after, needed) };
  });
  return { ...window, slides };
}

/** `input` is channels-first. For a global pool, use `reduce`. */
export function pool(op: 'MaxPool' | 'AveragePool', input: Value, given: Window, options: PoolOptions = {}): Value {
  let x = input;
  const rounding = (given.padding === 'explicit' && options.rounding) || 'floor';
  const excludesPadding = op === 'MaxPool' || (options.excludesPadding ?? true);
  if (op === 'AveragePool' && given.slides.some(({ dilation }) => dilation > 1)) unsupported('a dilated average');

  let window = resolvePadding(given, x);
  // What rounding up adds is counted only where there is padding already.
  const isPadded = window.padding !== 'explicit' || window.slides.some(({ before, after }) => before + after > 0);
  const countsPadding = isPadded && !excludesPadding;
  if (rounding !== 'floor') window = roundedUp(window, x, rounding);
  if (window.slides.some(({ kernel, before, after }) => Math.max(before, after) >= kernel)) {
    if (op === 'AveragePool' && !countsPadding) unsupported('an average over a window that holds only padding');
    // ONNX Runtime would merge a padding of +0 back into the pool, and then refuse it.
    [x, window] = withoutPadding(x, window, countsPadding ? -0 : LOWEST_FLOAT);
  }
  return emit(op, [x], { ...onnxWindow(window), ...(countsPadding && { count_include_pad: 1 }) });
}
