import { count } from '../ops/dims';
import { greaterEqual } from './elementwise';
import { ofRank } from './known';
import { transpose } from './move';
import { squeeze, unsqueeze } from './reshape';
import { indicesAlong } from './slice';
import { emit, type Value } from './value';

export function swapLast(x: Value): Value {
  const rank = x.shape.length;
  return rank < 2 ? x : transpose(x, [...count(rank - 2), rank - 1, rank - 2]);
}

/** [queries, keys]: whether the key is no later than the query. Each has its steps on `axis`. */
export const causalMask = (query: Value, key: Value, axis: number): Value =>
  greaterEqual(unsqueeze(indicesAlong(query, axis), [1]), indicesAlong(key, axis));

/** a × b, or a × bᵀ. */
export function matMul(a: Value, b: Value, isTransposed = false): Value {
  if (ofRank(a, 1, Infinity).shape.length === 1) return squeeze(matMul(unsqueeze(a, [0]), b, isTransposed), [-2]);
  if (ofRank(b, 1, Infinity).shape.length === 1) return squeeze(matMul(a, unsqueeze(b, [1])), [-1]);
  const isGemm = isTransposed && a.shape.length === 2 && b.shape.length === 2 && a.type === 'float32';
  return isGemm ? emit('Gemm', [a, b], { transB: 1 }) : emit('MatMul', [a, isTransposed ? swapLast(b) : b]);
}
