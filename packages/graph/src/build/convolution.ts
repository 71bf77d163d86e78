import { type Dim, mapKnown, mayEqual, show } from './dims';
import { lengthOf, ofRank } from './known';
import { invalid } from './problems';
import { reshape } from './reshape';
import { pad } from './slice';
import { emit, type Value } from './value';
import { onnxWindow, placesOf, type Slide, settle, spanOf, type Window } from './window';

export interface ConvolutionOptions {
  group?: number;
  /** One number for each output channel, in any shape. */
  bias?: Value;
}

/** The lengths of filters that are [·, ·, ...kernel], once they have proved to suit `x`. */
function lengthsOfFilters(x: Value, filters: Value, { slides }: Window, group: number): [number, number] {
  const lengths = ofRank(filters, ofRank(x, 3, 5).shape.length).shape.map((_, axis) => lengthOf(filters, axis));
  const [first, second, ...kernel] = lengths as [number, number];
  const hasKernel = String(kernel) === String(slides.map((slide) => slide.kernel));
  if (lengths.includes(0) || filters.type !== x.type || !hasKernel || !(group >= 1) || first % group !== 0)
    invalid(`${filters.type} ${show(filters.shape)} are not its filters`);
  return [first, second];
}

function checkChannels(x: Value, channels: number): void {
  if (!mayEqual(x.shape[1], channels))
    invalid(`its filters take ${channels} channels, but it is given ${show(x.shape)}`);
}

/** `x` is channels-first, and the filters are [outputs, inputs / group, ...kernel]. */
export function convolve(x: Value, filters: Value, given: Window, { group = 1, bias }: ConvolutionOptions = {}): Value {
  const [outputs, perGroup] = lengthsOfFilters(x, filters, given, group);
  checkChannels(x, perGroup * group);
  const window = settle(given, x);
  const shape = [x.shape[0] as Dim, outputs, ...placesOf(window, x)];
  const inputs = bias ? [x, filters, reshape(bias, [outputs])] : [x, filters];
  return emit('Conv', inputs, { ...onnxWindow(window), group }, { shape });
}

/**
 * A transposed convolution, whose filters are [inputs, outputs / group, ...kernel]. The window's `before` and `after`
 * are cut from the whole result, and a negative `after` adds zeros. SAME padding gives the length times the stride.
 */
export function deconvolve(x: Value, filters: Value, window: Window, group = 1): Value {
  const [channels, perGroup] = lengthsOfFilters(x, filters, window, group);
  checkChannels(x, channels);
  const cuts = window.slides.map((slide): Slide => {
    if (window.padding === 'explicit') return slide;
    const spare = spanOf(slide) - slide.stride;
    const before = (window.padding === 'same_upper' ? Math.floor : Math.ceil)(Math.max(0, spare) / 2);
    return { ...slide, before, after: spare - before };
  });
  const slides = cuts.map((slide) => ({ ...slide, after: Math.max(0, slide.after) }));
  const lengths = slides.map((slide, axis) =>
    mapKnown(x.shape[axis + 2], (length) => (length - 1) * slide.stride + spanOf(slide) - slide.before - slide.after),
  );
  const shape = [x.shape[0] as Dim, perGroup * group, ...lengths];
  const made = emit(
    'ConvTranspose',
    [x, filters],
    { ...onnxWindow({ slides, padding: 'explicit' }), group },
    { shape },
  );
  return pad(made, [...x.shape.map(() => 0), 0, 0, ...cuts.map(({ after }) => Math.max(0, -after))]);
}
