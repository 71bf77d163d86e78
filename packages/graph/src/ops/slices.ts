import { invalid } from '../errors';
import { clamp } from '../tensor/map';
import { type Range, sliced, type View } from '../tensor/view';
import { axisIn, count, type Dim, isKnown, mayEqual, total, unknown } from './dims';
import { dimsIn, knownList, listOf } from './operands';
import type { Call, Inputs, Operand, Operator, Operators } from './operator';

type Attributes = { starts: number[]; ends: number[]; axes: number[]; axis: number; split: number[] };

/** `start` means nothing where `length` is free. */
type Ranges = (inputs: Inputs<Operand>, call: Call<Attributes>) => (Omit<Range, 'length'> & { length: Dim })[];

/** A bound this large is past the end of any axis. ONNX Runtime gives the next number a meaning of its own. */
export const FAR = 2 ** 31 - 2;

export const sliceRanges: Ranges = ([{ shape }, ...inputs], { attributes }) => {
  const [starts, ends] = inputs[0] ? [dimsIn(inputs[0]), dimsIn(inputs[1])] : [attributes.starts, attributes.ends];
  const axes = knownList(inputs[2], attributes.axes);
  const steps = inputs[3] && dimsIn(inputs[3]);
  return (starts ?? []).map((from: Dim, index) => {
    const [axis, to, by] = [axisIn(shape.length, axes?.[index] ?? index), ends?.[index], steps?.[index] ?? 1];
    const [whole, step] = [shape[axis] as Dim, by as number];
    if (step === 0) invalid('a slice has a step of 0');
    if (!isKnown(whole) || !isKnown(from) || !isKnown(to) || !isKnown(by))
      return { axis, start: 0, length: from === 0 && step === 1 && isKnown(to) && to >= FAR ? whole : unknown() };
    const place = (bound: number, least: number): number =>
      clamp(bound < 0 ? bound + whole : bound, least, step > 0 ? whole : whole - 1);
    const [start, end] = [place(from, 0), place(to, step > 0 ? 0 : -1)];
    return { axis, start, length: Math.max(0, Math.ceil((end - start) / step)), step };
  });
};

export const splitRanges: Ranges = ([{ shape }, sizes], { attributes, index, count: parts }) => {
  const axis = axisIn(shape.length, attributes.axis ?? 0);
  const whole = shape[axis] as Dim;
  const evenly = (length: number): number[] =>
    count(parts).map((part) => Math.min(Math.ceil(length / parts), length - part * Math.ceil(length / parts)));
  const lengths = sizes ? listOf(sizes) : (attributes.split ?? (isKnown(whole) ? evenly(whole) : undefined));
  if (!lengths) return [{ axis, start: 0, length: unknown() }];
  if (lengths.length !== parts || !mayEqual(total(lengths), whole) || lengths.some((each) => isKnown(each) && each < 0))
    invalid('a split does not add up');
  return [{ axis, start: total(lengths.slice(0, index)) as number, length: lengths[index] as Dim }];
};

const slicing = (rangesOf: Ranges): Operator<Attributes> => ({
  moves: 1,
  infer: (inputs, call) => ({
    shape: rangesOf(inputs, call).reduce((shape, { axis, length }) => shape.with(axis, length), inputs[0].shape),
  }),
  evaluate: (inputs, call) => (rangesOf(inputs, call) as Range[]).reduce<View>(sliced, inputs[0]),
});

export const SLICES: Operators = { Slice: slicing(sliceRanges), Split: slicing(splitRanges) };
