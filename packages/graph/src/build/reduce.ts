import { axisIn } from '../ops/dims';
import { cast } from './elementwise';
import { flat, squeeze } from './reshape';
import { emit, emitSeveral, integers, scalar, type Value } from './value';

export function reduce(op: string, x: Value, given: number[], keeps = true): Value {
  const axes = [...new Set(given.map((axis) => axisIn(x.shape.length, axis)))].sort((a, b) => a - b);
  if (axes.length === 0) return x;
  // Engines have faster kernels for these than for a general reduction.
  const pool = { ReduceMean: 'GlobalAveragePool', ReduceMax: 'GlobalMaxPool' }[op];
  if (pool && x.type === 'float32' && x.shape.length === 4 && String(axes) === '2,3')
    return squeeze(emit(pool, [x]), keeps ? [] : axes);
  const keepdims = Number(keeps);
  return op === 'ReduceSum' ? emit(op, [x, integers(axes)], { keepdims }) : emit(op, [x], { axes, keepdims });
}

/** The `k` best along an axis, best first, and where they were. Of equals, the earlier comes first. */
export function topK(x: Value, k: Value, axis: number, largest = true): [values: Value, indices: Value] {
  const attributes = { axis: axisIn(x.shape.length, axis), largest: Number(largest) };
  return emitSeveral('TopK', [x, flat(cast(k, 'int64'))], attributes, 2) as [Value, Value];
}

/** The index of the largest along an axis, which stays with a length of 1. */
export const argMax = (x: Value, axis: number): Value => emit('ArgMax', [x], { axis });

export function cumSum(x: Value, axis: number, { exclusive = false, reverse = false } = {}): Value {
  const attributes = { ...(exclusive && { exclusive: 1 }), ...(reverse && { reverse: 1 }) };
  return emit('CumSum', [x, scalar('int64', axisIn(x.shape.length, axis))], attributes);
}
