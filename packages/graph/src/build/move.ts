import { invalid } from '../errors';
import { axisIn, count, isSameShape } from '../ops/dims';
import { cast } from './elementwise';
import { flat, shapeOf, unsqueeze } from './reshape';
import { emit, inferShape, integers, scalar, type Value } from './value';

/** The order of axes that undoes this one. */
export const inverse = (perm: number[]): number[] => perm.map((_, axis) => perm.indexOf(axis));

/** By default it reverses the axes. Two transposes in a row become one. */
export function transpose(x: Value, perm = count(x.shape.length).reverse()): Value {
  if (String(perm) === String(count(x.shape.length))) return x;
  const result = emit('Transpose', [x], { perm });
  if (x.node?.op !== 'Transpose') return result;
  const first = x.node.attributes.perm as number[];
  const both = perm.map((axis) => first[axis] as number);
  return transpose(x.node.inputs[0] as Value, both);
}

/** An order of axes that starts with these, and keeps the rest as they are. */
export const leadingOrder = (x: Value, axes: number[]): number[] => [...new Set([...axes, ...x.shape.keys()])];
const toFront = (x: Value, axes: number[]): Value => transpose(x, leadingOrder(x, axes));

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

/** A gather in which each item of the first `batchAxes` axes has its own indices. Negative, they count from the end. */
export function gatherBatched(x: Value, indices: Value, batchAxes: number, given?: number): Value {
  const rank = indices.shape.length;
  const batch = batchAxes < 0 ? batchAxes + rank : batchAxes;
  const axis = axisIn(x.shape.length, given ?? batch);
  if (batch === 0) return gather(x, indices, axis);
  if (batch < 0 || batch > axis) invalid(`it has ${batch} batch axes before axis ${axis}`);
  // GatherND indexes the axis right after the batch, so any between them are moved behind it and back.
  const [leading, between] = [count(batch), count(axis - batch, batch)];
  const picked = gatherNd(toFront(x, [...leading, axis]), unsqueeze(indices, [-1]), batch);
  return toFront(picked, [...leading, ...count(between.length, rank)]);
}

/** The lengths of some axes, as a list. */
export const lengthsOf = (x: Value, ...axes: number[]): Value => gather(shapeOf(x), integers(axes), 0);
export const lengthsFrom = (x: Value, axis: number): Value => lengthsOf(x, ...count(x.shape.length - axis, axis));

/** Joins numbers and computed lengths into a shape. */
export function shapeFrom(...parts: (Value | number)[]): Value {
  if (parts.length > 0 && parts.every((part) => typeof part === 'number')) return integers(parts);
  const lists = parts.map((part) => (typeof part === 'number' ? integers([part]) : flat(cast(part, 'int64'))));
  return concat(lists, 0);
}
