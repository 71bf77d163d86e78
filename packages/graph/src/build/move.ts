import { invalid } from '../errors';
import { axisIn, count, isSameShape } from '../ops/dims';
import { cast } from './elementwise';
import { flat, shapeOf, unsqueeze } from './reshape';
import type { Value } from './value';
import { emit, inferShape, integers, scalar } from './value';

/** The order of axes that undoes this one. */
export const inverse = (perm: number[]): number[] => perm.map((_, axis) => perm.indexOf(axis));

/** Two transposes in a row become one. */
export function transpose(x: Value, perm: number[]): Value {
  if (String(perm) === String(count(x.shape.length))) return x;
  const result = emit('Transpose', [x], { perm });
  if (x.node?.op !== 'Transpose') return result;
  const first = x.node.attributes.perm as number[];
  const both = perm.map((axis) => first[axis] as number);
  return transpose(x.node.inputs[0] as Value, both);
}

export function expand(x: Value, target: Value): Value {
  const inputs = [x, cast(target, 'int64')];
  return isSameShape(inferShape('Expand', inputs), x.shape) ? x : emit('Expand', inputs);
}

/** A tensor of the shape of `x` that holds one number throughout. */
export const fullLike = (x: Value, number: number, type = x.type): Value => expand(scalar(type, number), shapeOf(x));

export function concat(all: Value[], given: number): Value {
  const first = all[0] ?? invalid('there is nothing to join');
  const axis = axisIn(first.shape.length, given);
  const shape = inferShape('Concat', all, { axis });
  const parts = all.filter((part) => part.shape[axis] !== 0);
  return parts.length < 2 ? (parts[0] ?? first) : emit('Concat', parts, { axis }, { shape });
}

/** Joins tensors along a new axis. */
export function stack(all: Value[], axis: number): Value {
  const parts = all.map((x) => unsqueeze(x, [axis]));
  return concat(parts, axis);
}

export function gather(x: Value, given: Value | number, axis: number): Value {
  const indices = typeof given === 'number' ? scalar('int64', given) : cast(given, 'int64');
  return emit('Gather', [x, indices], { axis: axisIn(x.shape.length, axis) });
}

/** The last axis of `indices` runs over the axes of `x` that follow its `batchAxes`. */
export const gatherNd = (x: Value, indices: Value, batchAxes = 0): Value =>
  emit('GatherND', [x, cast(indices, 'int64')], { batch_dims: batchAxes });

/** The lengths of some axes, as a list. */
export const lengthsOf = (x: Value, ...axes: number[]): Value => gather(shapeOf(x), integers(axes), 0);

/** Joins numbers and computed lengths into a shape. */
export function shapeFrom(...parts: (Value | number)[]): Value {
  if (parts.length > 0 && parts.every((part) => typeof part === 'number')) return integers(parts);
  const lists = parts.map((part) => (typeof part === 'number' ? integers([part]) : flat(cast(part, 'int64'))));
  return concat(lists, 0);
}
