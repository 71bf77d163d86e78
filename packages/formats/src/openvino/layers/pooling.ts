import * as g from '@inferloom/graph/build';
import { count, invalid, unsupported, type Value } from '@inferloom/graph/build';
import type { Translator, Translators } from './operands';
import { readWindow } from './window';

const windowed =
  (op: 'MaxPool' | 'AveragePool'): Translator =>
  ({ attributes, input }) => {
    const x = g.ofRank(input(), 3, 5);
    const given = readWindow(attributes, x, attributes.integers('kernel'));
    const rounding = attributes.choice('rounding_type', ['floor', 'ceil', 'ceil_torch'], 'floor');
    const excludesPadding = op === 'MaxPool' || attributes.flag('exclude-pad', attributes.flag('exclude_pad'));
    // These describe the indices, which are refused if anything reads them.
    attributes.ignore('index_element_type', 'axis');
    return g.pool(op, x, given, { rounding, excludesPadding });
  };

/** The matrix that averages `length` cells into `cells` overlapping bins. */
function bins(length: number, cells: number): Value {
  if (length * cells > 2 ** 22) unsupported(`adaptive pooling from ${length} to ${cells}`);
  const weights = Float32Array.from({ length: length * cells }, (_, index) => {
    const [from, to] = [Math.floor(index / cells), index % cells];
    const [start, end] = [Math.floor((to * length) / cells), Math.ceil(((to + 1) * length) / cells)];
    return from >= start && from < end ? 1 / (end - start) : 0;
  });
  return g.constant('float32', [length, cells], weights);
}

const adaptive =
  (op: 'MaxPool' | 'AveragePool'): Translator =>
  ({ attributes, input }) => {
    attributes.ignore('index_element_type');
    const x = g.ofRank(input(), 3, 5);
    const cells = g.numbersIn(input(1), 'an output size');
    const axes = count(x.shape.length - 2, 2);
    if (cells.length !== axes.length || cells.some((each) => each < 1)) invalid(`[${cells}] is not its output's size`);
    if (cells.every((each) => each === 1)) return g.reduce(op === 'MaxPool' ? 'ReduceMax' : 'ReduceMean', x, axes);
    const kernel = cells.map((each, axis) => g.lengthOf(x, axis + 2) / each);
    if (kernel.every(Number.isInteger)) return g.emit(op, [x], { kernel_shape: kernel, strides: kernel });
    if (op === 'MaxPool') unsupported('a maximum over bins of different sizes');
    const rotation = [0, 1, ...axes.slice(1), 2];
    return cells.reduce((rest, each) => g.matMul(g.transpose(rest, rotation), bins(g.lengthOf(rest, 2), each)), x);
  };

export const POOLING: Translators = {
  MaxPool: windowed('MaxPool'),
  AvgPool: windowed('AveragePool'),
  AdaptiveMaxPool: adaptive('MaxPool'),
  AdaptiveAvgPool: adaptive('AveragePool'),
};
