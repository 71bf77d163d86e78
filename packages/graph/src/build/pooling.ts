import { type Dim, isKnown } from './dims';
import { unsupported } from './problems';
import { pad } from './slice';
import { emit, scalar, type Value } from './value';
import { onnxWindow, placesOf, type Rounding, settle, spanOf, type Window } from './window';

export interface PoolOptions {
  rounding?: Rounding;
  /** Whether an average leaves the padding out of its count, as TensorFlow's does. */
  excludesPadding?: boolean;
}

const LOWEST_FLOAT = -3.4028234663852886e38;

/** Does the window's padding beforehand. */
function padded(x: Value, { slides }: Window, filler: number): [Value, Window] {
  const pads = [0, 0, ...slides.map(({ before }) => before), 0, 0, ...slides.map(({ after }) => after)];
  const bare = slides.map((slide) => ({ ...slide, before: 0, after: 0 }));
  return [pad(x, pads, scalar(x.type, filler)), { slides: bare, padding: 'explicit' }];
}

/** Rounding up is more padding at the end, which engines agree on as they do not on `ceil_mode`. */
function roundedUp(window: Window, x: Value, places: Dim[]): Window {
  const slides = window.slides.map((slide, axis) => {
    const [steps, length] = [places[axis], x.shape[axis + 2]];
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

  let window = settle(given, x);
  const places = placesOf(window, x, rounding);
  const shape = [...x.shape.slice(0, 2), ...places] as Dim[];
  // What rounding up adds is counted only where there is padding already.
  const isPadded = window.padding !== 'explicit' || window.slides.some(({ before, after }) => before + after > 0);
  const countsPadding = isPadded && !excludesPadding;
  if (rounding !== 'floor') window = roundedUp(window, x, places);
  if (window.slides.some(({ kernel, before, after }) => Math.max(before, after) >= kernel)) {
    if (op === 'AveragePool' && !countsPadding) unsupported('an average over a window that holds only padding');
    // ONNX Runtime would merge a padding of +0 back into the pool, and then refuse it.
    [x, window] = padded(x, window, countsPadding ? -0 : LOWEST_FLOAT);
  }
  return emit(op, [x], { ...onnxWindow(window), ...(countsPadding && { count_include_pad: 1 }) }, { shape });
}
