import { broadcastShapes, count, type Dim, isKnown, mapKnown, mayEqual, show } from '../../graph/dims';
import { transpose } from '../../graph/move';
import { invalid } from '../../graph/problems';
import { reshape, squeeze, unsqueeze } from '../../graph/reshape';
import { pad } from '../../graph/slice';
import { emit, type Value } from '../../graph/value';
import { lengthOf, numbersIn, type Operands, ofRank, type Translator, type Translators } from './operands';
import { onnxWindow, placesOf, readWindow, settle, spanOf } from './window';

/** ONNX has no axis for groups: it is merged with the next one. */
function filtersOf({ input }: Operands, isGrouped: boolean): { filters: Value; group: number; shape: number[] } {
  const given = ofRank(input(1), ofRank(input(0), 3, 5).shape.length + Number(isGrouped));
  const lengths = given.shape.map((_, axis) => lengthOf(given, axis));
  const group = isGrouped ? (lengths.shift() as number) : 1;
  const shape = lengths.with(0, group * (lengths[0] as number));
  if (shape.includes(0) || given.type !== input(0).type)
    invalid(`${given.type} ${show(given.shape)} are not its filters`);
  return { filters: reshape(given, shape), group, shape };
}

function checkChannels(x: Value, channels: number): void {
  if (!mayEqual(x.shape[1], channels))
    invalid(`its filters take ${channels} channels, but it is given ${show(x.shape)}`);
}

const convolution =
  (isGrouped: boolean): Translator =>
  (operands) => {
    const x = operands.input();
    const { filters, group, shape } = filtersOf(operands, isGrouped);
    const [outputs, perGroup, ...kernel] = shape as [number, number];
    checkChannels(x, perGroup * group);
    const window = settle(readWindow(operands.attributes, x, kernel), x);
    const made = [x.shape[0] as Dim, outputs, ...placesOf(window, x)];
    return emit('Conv', [x, filters], { ...onnxWindow(window), group }, { shape: made });
  };

const deconvolution =
  (isGrouped: boolean): Translator =>
  (operands) => {
    const { attributes, input, inputs } = operands;
    const x = input();
    const { filters, group, shape } = filtersOf(operands, isGrouped);
    const [channels, perGroup, ...kernel] = shape as [number, number];
    checkChannels(x, channels);
    const { slides, padding } = readWindow(attributes, x, kernel);
    const extras = attributes.integers('output_padding', []);
    const wanted = inputs[2] && numbersIn(inputs[2], 'an output size');
    const whole = slides.map((slide, axis) =>
      mapKnown(x.shape[axis + 2], (n) => (n - 1) * slide.stride + spanOf(slide)),
    );

    // What is cut from each end of the whole result. A negative cut adds zeros.
    const cuts = slides.map(({ before, after }, axis) => {
      const extra = extras[axis] ?? 0;
      if (!wanted) return { before, after: after - extra };
      const spare = (isKnown(whole[axis]) ? whole[axis] : lengthOf(x, axis + 2)) - (wanted[axis] ?? 0);
      const half = Math.max(0, spare + extra) / 2;
      const first = padding === 'explicit' ? before : (padding === 'same_upper' ? Math.ceil : Math.floor)(half);
      return { before: first, after: spare - first };
    });
    const inner = slides.map((slide, axis) => {
      const { before, after } = cuts[axis] as (typeof cuts)[number];
      return { ...slide, before, after: Math.max(0, after) };
    });
    const lengths = inner.map(({ before, after }, axis) => mapKnown(whole[axis], (length) => length - before - after));
    const made = emit(
      'ConvTranspose',
      [x, filters],
      { ...onnxWindow({ slides: inner, padding: 'explicit' }), group },
      { shape: [x.shape[0] as Dim, perGroup * group, ...lengths] },
    );
    return pad(made, [...x.shape.map(() => 0), 0, 0, ...cuts.map(({ after }) => Math.max(0, -after))]);
  };

function swapLast(x: Value): Value {
  const rank = x.shape.length;
  return rank < 2 ? x : transpose(x, [...count(rank - 2), rank - 1, rank - 2]);
}

/** a × b, or a × bᵀ. */
export function matMul(a: Value, b: Value, isTransposed = false): Value {
  if (ofRank(a, 1, Infinity).shape.length === 1) return squeeze(matMul(unsqueeze(a, [0]), b, isTransposed), [-2]);
  if (ofRank(b, 1, Infinity).shape.length === 1) return squeeze(matMul(a, unsqueeze(b, [1])), [-1]);
  const [inner, columns] = isTransposed ? b.shape.slice(-2).reverse() : b.shape.slice(-2);
  if (!mayEqual(a.shape.at(-1), inner) || a.type !== b.type)
    invalid(`${a.type} ${show(a.shape)} cannot be multiplied by ${b.type} ${show(b.shape)}`);
  const shape = [...broadcastShapes([a.shape.slice(0, -2), b.shape.slice(0, -2)]), a.shape.at(-2), columns] as Dim[];
  if (isTransposed && shape.length === 2 && a.type === 'float32') return emit('Gemm', [a, b], { transB: 1 }, { shape });
  return emit('MatMul', [a, isTransposed ? swapLast(b) : b], {}, { shape });
}

export const CONVOLUTION: Translators = {
  Convolution: convolution(false),
  GroupConvolution: convolution(true),
  ConvolutionBackpropData: deconvolution(false),
  GroupConvolutionBackpropData: deconvolution(true),
  MatMul: ({ attributes, input }) =>
    matMul(attributes.flag('transpose_a') ? swapLast(input(0)) : input(0), input(1), attributes.flag('transpose_b')),
};
