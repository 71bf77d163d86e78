// Reading the inputs that hold shapes, axes and bounds.
import { invalid, unsupported } from '../errors';
import { contiguous } from '../tensor/move';
import type { View } from '../tensor/view';
import { axisIn, count, type Dim, isKnown, product, show, unknown } from './dims';
import type { Operand } from './operator';

/** A tensor of up to this many elements may be a shape, so its elements are tracked one by one. */
export const MAX_SHAPE_LENGTH = 32;

export function listOf(operand: Operand | undefined): Dim[] | undefined {
  const data = operand?.data && contiguous(operand as unknown as View);
  // `Array.from` takes several times as long.
  return data && count(data.length).map((index) => data[index] as Dim);
}

export const required = <Input>(input: Input | undefined): Input => input ?? invalid('an input is missing');

/** The only element of an optional input. */
export const scalarIn = (input: View | undefined): number | undefined => input && contiguous(input)[0];

/** One number, or one for each position along an axis, shaped to broadcast against `shape`. Left out, it is 0. */
export function alongAxis(input: View | undefined, shape: number[], axis: number): View {
  const data = input ? contiguous(input) : Float32Array.of(0);
  if (data.length === 1) return { shape: [], data };
  const lengths = shape.slice(axisIn(shape.length, axis));
  if (data.length !== lengths[0]) invalid(`${data.length} numbers do not suit axis ${axis} of ${show(shape)}`);
  return { shape: lengths.fill(1, 1), data };
}

/** The elements of something that is used as a shape, as far as they are known. `length` stands in for a free one. */
export function dimsIn(operand: Operand | undefined, length?: number): Dim[] {
  const { shape } = required(operand);
  const size = shape.every(isKnown) ? product(shape) : length;
  if (!isKnown(size)) return unsupported('a shape whose rank only a run settles');
  if (size > MAX_SHAPE_LENGTH) return invalid(`${show(shape)} is too long for a shape or a list of axes`);
  return listOf(operand) ?? count(size).map(unknown);
}

/** A list that must be known at load. Newer opsets take as an input what older ones took as an attribute. */
export function knownList(input: Operand | undefined, attribute?: number[]): number[] | undefined {
  if (!input) return attribute;
  const list = listOf(input);
  return list?.every(isKnown) ? list : unsupported('a list that only a run settles');
}
