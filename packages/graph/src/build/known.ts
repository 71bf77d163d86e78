import { invalid, unsupported } from '../errors';
import { type Dim, isKnown, mayEqual, show } from '../ops/dims';
import { dimsIn } from '../ops/operands';
import { isConstant, type Value } from './value';

/** For axes, orders and the like, which must be constant in ONNX. */
export function numbersIn(value: Value, what: string): number[] {
  const dims = isConstant(value) || value.data ? dimsIn(value) : undefined;
  return dims?.every(isKnown) ? dims : unsupported(`${what} that only a run settles`);
}

export function numberIn(value: Value, what: string): number {
  return numbersIn(value, what)[0] ?? invalid(`${what} is empty`);
}

export function lengthOf({ shape }: Value, axis: number): number {
  const length = shape.at(axis) ?? invalid(`${show(shape)} has no axis ${axis}`);
  return isKnown(length) ? length : unsupported(`a free length on axis ${axis} of ${show(shape)}`);
}

export function ofRank(value: Value, least: number, most = least): Value {
  const { shape } = value;
  return shape.length >= least && shape.length <= most ? value : invalid(`${show(shape)} has the wrong rank`);
}

/** Gives a value the lengths that shape inference could not work out. */
export function refineShape(made: Value, shape: Dim[]): Value {
  if (shape.length !== made.shape.length || !shape.every((dim, axis) => mayEqual(dim, made.shape[axis])))
    invalid(`${show(made.shape)} is not ${show(shape)}`);
  if (made.node && !made.data) made.shape = made.shape.map((dim, axis) => (isKnown(dim) ? dim : (shape[axis] as Dim)));
  return made;
}
