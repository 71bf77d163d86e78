import { count, type Dim, isKnown } from '../../graph/dims';
import { transpose } from '../../graph/move';
import { invalid, unsupported } from '../../graph/problems';
import { reduce } from '../../graph/reduce';
import { pad } from '../../graph/slice';
import { constant, emit, scalar, type Value } from '../../graph/value';
import { matMul } from './convolution';
import { lengthOf, numbersIn, ofRank, type Translator, type Translators } from './operands';
import { onnxWindow, placesOf, readWindow, settle, spanOf, type Window } from './window';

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

const pool =
  (op: 'MaxPool' | 'AveragePool'): Translator =>
  ({ attributes, input }) => {
    let x = ofRank(input(), 3, 5);
    const given = readWindow(attributes, x, attributes.integers('kernel'));
    const asked = attributes.choice('rounding_type', ['floor', 'ceil', 'ceil_torch'], 'floor');
    const rounding = given.padding === 'explicit' ? asked : 'floor';
    const excludesPadding = op === 'MaxPool' || attributes.flag('exclude-pad', attributes.flag('exclude_pad'));
    // These describe the indices, which are refused if anything reads them.
    attributes.ignore('index_element_type', 'axis');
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
  };

/** The matrix that averages `length` cells into `cells` overlapping bins. */
function bins(length: number, cells: number): Value {
  if (length * cells > 2 ** 22) unsupported(`adaptive pooling from ${length} to ${cells}`);
  const weights = Float32Array.from({ length: length * cells }, (_, index) => {
    const [from, to] = [Math.floor(index / cells), index % cells];
    const [start, end] = [Math.floor((to * length) / cells), Math.ceil(((to + 1) * length) / cells)];
    return from >= start && from < end ? 1 / (end - start) : 0;
  });
  return constant('float32', [length, cells], weights);
}

const adaptive =
  (op: 'MaxPool' | 'AveragePool'): Translator =>
  ({ attributes, input }) => {
    attributes.ignore('index_element_type');
    const x = ofRank(input(), 3, 5);
    const cells = numbersIn(input(1), 'an output size');
    const axes = count(x.shape.length - 2, 2);
    if (cells.length !== axes.length || cells.some((each) => each < 1)) invalid(`[${cells}] is not its output's size`);
    if (cells.every((each) => each === 1)) return reduce(op === 'MaxPool' ? 'ReduceMax' : 'ReduceMean', x, axes);
    const kernel = cells.map((each, axis) => lengthOf(x, axis + 2) / each);
    if (kernel.every(Number.isInteger))
      return emit(op, [x], { kernel_shape: kernel, strides: kernel }, { shape: [...x.shape.slice(0, 2), ...cells] });
    if (op === 'MaxPool') unsupported('a maximum over bins of different sizes');
    const rotation = [0, 1, ...axes.slice(1), 2];
    return cells.reduce((rest, each) => matMul(transpose(rest, rotation), bins(lengthOf(rest, 2), each)), x);
  };

export const POOLING: Translators = {
  MaxPool: pool('MaxPool'),
  AvgPool: pool('AveragePool'),
  AdaptiveMaxPool: adaptive('MaxPool'),
  AdaptiveAvgPool: adaptive('AveragePool'),
};
