import * as g from '@inferloom/graph/build';
import { invalid, show, spanOf, type Value } from '@inferloom/graph/build';
import type { Operands, Translator, Translators } from './operands';
import { readWindow } from './window';

/** ONNX has no axis for groups: it is merged with the next one. */
function filtersOf({ input }: Operands, isGrouped: boolean): { filters: Value; group: number; shape: number[] } {
  const given = g.ofRank(input(1), g.ofRank(input(0), 3, 5).shape.length + Number(isGrouped));
  const lengths = given.shape.map((_, axis) => g.lengthOf(given, axis));
  const group = isGrouped ? (lengths.shift() as number) : 1;
  const shape = lengths.with(0, group * (lengths[0] as number));
  if (shape.includes(0)) invalid(`${given.type} ${show(given.shape)} are not its filters`);
  return { filters: g.reshape(given, shape), group, shape };
}

const convolution =
  (isGrouped: boolean): Translator =>
  (operands) => {
    const x = operands.input();
    const { filters, group, shape } = filtersOf(operands, isGrouped);
    return g.convolve(x, filters, readWindow(operands.attributes, x, shape.slice(2)), { group });
  };

const deconvolution =
  (isGrouped: boolean): Translator =>
  (operands) => {
    const { attributes, input, inputs } = operands;
    const x = input();
    const { filters, group, shape } = filtersOf(operands, isGrouped);
    const { slides, padding } = readWindow(attributes, x, shape.slice(2));
    const extras = attributes.integers('output_padding', []);
    const wanted = inputs[2] && g.numbersIn(inputs[2], 'an output size');
    const cuts = slides.map((slide, axis) => {
      const extra = extras[axis] ?? 0;
      if (!wanted) return { ...slide, after: slide.after - extra };
      const spare = (g.lengthOf(x, axis + 2) - 1) * slide.stride + spanOf(slide) - (wanted[axis] ?? 0);
      const half = Math.max(0, spare + extra) / 2;
      const before = padding === 'explicit' ? slide.before : (padding === 'same_upper' ? Math.ceil : Math.floor)(half);
      return { ...slide, before, after: spare - before };
    });
    return g.deconvolve(x, filters, { slides: cuts, padding: 'explicit' }, { group });
  };

export const CONVOLUTION: Translators = {
  Convolution: convolution(false),
  GroupConvolution: convolution(true),
  ConvolutionBackpropData: deconvolution(false),
  GroupConvolutionBackpropData: deconvolution(true),
  MatMul: ({ attributes, input }) =>
    g.matMul(
      attributes.flag('transpose_a') ? g.swapLast(input(0)) : input(0),
      input(1),
      attributes.flag('transpose_b'),
    ),
};
