import { axisIn, type Dim, isKnown, product, unknown } from './dims';
import { cast } from './elementwise';
import { flat, squeeze } from './reshape';
import { dimsIn, emit, emitSeveral, integers, SHAPE_SIZED, type Value } from './value';

/** The reductions that shapes go through. */
const FOLDS: Record<string, (dims: Dim[]) => Dim> = {
  ReduceProd: product,
  ReduceSum: (dims) => (dims.every(isKnown) ? dims.reduce((sum, dim) => sum + dim, 0) : unknown()),
  ReduceMax: (dims) => (dims.every(isKnown) ? Math.max(...dims) : unknown()),
  ReduceMin: (dims) => (dims.every(isKnown) ? Math.min(...dims) : unknown()),
};

export function reduce(op: string, x: Value, given: number[], keeps = true): Value {
  const axes = [...new Set(given.map((axis) => axisIn(x.shape.length, axis)))].sort((a, b) => a - b);
  if (axes.length === 0) return x;
  const kept = x.shape.map((dim, axis) => (axes.includes(axis) ? 1 : dim));
  // Engines have faster kernels for these than for a general reduction.
  const pool = { ReduceMean: 'GlobalAveragePool', ReduceMax: 'GlobalMaxPool' }[op];
  if (pool && x.type === 'float32' && x.shape.length === 4 && String(axes) === '2,3') {
    const pooled = emit(pool, [x], {}, { shape: kept });
    return keeps ? pooled : squeeze(pooled, axes);
  }
  const shape = keeps ? kept : kept.filter((_, axis) => !axes.includes(axis));
  const size = x.elements?.length ?? 0;
  const folded = size > 0 && size <= SHAPE_SIZED && product(shape) === 1 ? FOLDS[op]?.(dimsIn(x)) : undefined;
  const outline = { shape, elements: folded === undefined ? undefined : [folded] };
  const keepdims = Number(keeps);
  return op === 'ReduceSum'
    ? emit(op, [x, integers(axes)], { keepdims }, outline)
    : emit(op, [x], { axes, keepdims }, outline);
}

/** The `k` best along an axis, best first, and where they were. Of equals, the earlier comes first. */
export function topK(x: Value, k: Value, along: number, largest = true): [values: Value, indices: Value] {
  const axis = axisIn(x.shape.length, along);
  const shape = x.shape.with(axis, dimsIn(k)[0] ?? unknown());
  return emitSeveral('TopK', [x, flat(cast(k, 'int64'))], { axis, largest: Number(largest) }, [
    { type: x.type, shape },
    { type: 'int64', shape },
  ]) as [Value, Value];
}

/** The index of the largest along an axis, which stays with a length of 1. */
export function argMax(x: Value, axis: number): Value {
  return emit('ArgMax', [x], { axis }, { type: 'int64', shape: x.shape.with(axis, 1) });
}
