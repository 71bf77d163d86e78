import { invalid, unsupported } from '../errors';
import { isKnown, show } from '../ops/dims';
import { dimsIn } from '../ops/operands';
import type { Value } from './value';
import { isConstant } from './value';

/** Axes, orders and the like, which ONNX wants at load. */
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
