import type { Attributes } from '../graph';
import { axisIn, type Dim, isKnown, isSameShape } from '../ops/dims';
import { cast } from './elementwise';
import { emit, inferShape, integers, type Value } from './value';

/** A Reshape with a constant pattern, to a shape that is known to fit. `undefined` if no pattern describes it. */
export function reshapeTo(x: Value, shape: Dim[]): Value | undefined {
  if (isSameShape(x.shape, shape)) return x;
  const pattern = shape.map((dim, axis) => (isKnown(dim) ? dim : dim === x.shape[axis] ? 0 : -1));
  const isEmpty = shape.includes(0);
  if (isEmpty ? !shape.every(isKnown) : pattern.indexOf(-1) !== pattern.lastIndexOf(-1)) return undefined;
  return emit('Reshape', [x, integers(pattern)], isEmpty ? { allowzero: 1 } : {}, { shape });
}

/** Prefers a constant pattern, so that the nodes which compute `second` are not needed. */
function reshapeBy(op: string, x: Value, second: Value, attributes?: Attributes): Value {
  return reshapeTo(x, inferShape(op, [x, second], attributes)) ?? emit(op, [x, second], attributes);
}

/** In the pattern, -1 takes what is left and, with `zeroCopies`, 0 keeps that dimension. */
export function reshape(x: Value, given: Value | number[], zeroCopies = true): Value {
  const pattern = Array.isArray(given) ? integers(given) : cast(given, 'int64');
  return reshapeBy('Reshape', x, pattern, { allowzero: Number(!zeroCopies) });
}

const distinctAxes = (rank: number, axes: number[]): Value =>
  integers([...new Set(axes.map((axis) => axisIn(rank, axis)))]);

export const squeeze = (x: Value, axes: number[]): Value => reshapeBy('Squeeze', x, distinctAxes(x.shape.length, axes));

export const unsqueeze = (x: Value, axes: number[]): Value =>
  reshapeBy('Unsqueeze', x, distinctAxes(x.shape.length + new Set(axes).size, axes));

export const flat = (x: Value): Value => reshape(x, [-1]);
export const shapeOf = (x: Value): Value => emit('Shape', [x]);
