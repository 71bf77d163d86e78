import { invalid } from '../errors';
import { axisIn, count, type Dim, isKnown, isSameShape, show } from '../ops/dims';
import { dimsIn } from '../ops/operands';
import { FAR } from '../ops/slices';
import { clamp } from '../tensor/map';
import { cast, divide, multiply, subtract } from './elementwise';
import { refineShape } from './known';
import { gather, lengthsOf, shapeFrom } from './move';
import { reshape, shapeOf } from './reshape';
import { emit, scalar, type Value } from './value';

/** As in Python. A bound that is left out is that end of the axis. */
export interface Cut {
  axis: number;
  start?: Value | number;
  end?: Value | number;
  step?: number;
}

function boundOf(bound: Value | number): Value | number {
  const dim = typeof bound === 'number' ? bound : dimsIn(bound)[0];
  return isKnown(dim) ? clamp(dim, -FAR, FAR) : bound;
}

export function slice(x: Value, given: Cut[]): Value {
  const cuts = given.flatMap(({ step = 1, start = step > 0 ? 0 : FAR, end = step > 0 ? FAR : -FAR, ...cut }) => {
    const axis = axisIn(x.shape.length, cut.axis);
    const [length, from, to] = [x.shape[axis] as Dim, boundOf(start), boundOf(end)];
    if (from === 0 && step === 1 && typeof to === 'number' && to >= (isKnown(length) ? length : FAR)) return [];
    // Backwards from before the start, Python takes nothing, where ONNX takes the first element.
    const isEmpty = step < 0 && isKnown(length) && typeof from === 'number' && from < -length;
    return { axis, step, start: from, end: isEmpty ? 0 : to };
  });
  if (cuts.length === 0) return x;
  const columns = (['start', 'end', 'axis', 'step'] as const).map((key) => shapeFrom(...cuts.map((cut) => cut[key])));
  const result = emit('Slice', [x, ...columns]);
  return isSameShape(result.shape, x.shape) && cuts.every(({ step }) => step > 0) ? x : result;
}

/** The shape is known to stay, which a slice of a free axis cannot tell. */
export function reverse(x: Value, axes: number[]): Value {
  const cuts = axes.map((axis) => ({ axis, step: -1 }));
  return refineShape(slice(x, cuts), x.shape);
}

/** Cuts an axis into parts of these lengths. */
export function split<const Lengths extends number[]>(x: Value, axis: number, lengths: Lengths) {
  let end = 0;
  return lengths.map((length) => {
    end += length;
    return slice(x, [{ axis, start: end - length, end }]);
  }) as { [Part in keyof Lengths]: Value };
}

/** Cuts a whole axis into parts of these lengths, of which a -1 takes what is left. */
export function splitWhole(x: Value, axis: number, lengths: number[]): Value[] {
  const [open, length] = [lengths.indexOf(-1), x.shape.at(axis)];
  const taken = lengths.reduce((sum, each) => sum + Math.max(0, each), 0);
  if (isKnown(length) && (open < 0 ? taken !== length : taken > length))
    invalid(`${show(x.shape)} cannot be cut into lengths that add up to ${taken}`);
  if (open < 0) return split(x, axis, lengths);
  if (isKnown(length)) return split(x, axis, lengths.with(open, length - taken));
  const [before, after] = [lengths.slice(0, open), lengths.slice(open + 1)];
  const start = before.reduce((sum, each) => sum + each, 0);
  const end = subtract(lengthsOf(x, axis), taken - start);
  const rest = slice(x, [{ axis, start: end }]);
  return [...split(x, axis, before), slice(x, [{ axis, start, end }]), ...split(rest, axis, after)];
}

/** Cuts an axis, whose length may be free, into equal parts. */
export function splitEvenly(x: Value, axis: number, parts: number): Value[] {
  const length = x.shape.at(axis);
  if (isKnown(length) && length % parts !== 0) invalid(`${show(x.shape)} cannot be cut into ${parts}`);
  const each = divide(lengthsOf(x, axis), parts);
  return count(parts).map((at) => slice(x, [{ axis, start: multiply(each, at), end: multiply(each, at + 1) }]));
}

/** Takes scalars of one type. */
export const range = (start: Value, stop: Value, step: Value): Value => emit('Range', [start, stop, step]);

/** 0, 1, 2 and so on to below `end`, which holds one number. */
export const indicesBelow = (end: Value): Value =>
  range(scalar('int64', 0), reshape(cast(end, 'int64'), []), scalar('int64', 1));

export const indicesAlong = (x: Value, axis: number): Value => indicesBelow(gather(shapeOf(x), axis, 0));
