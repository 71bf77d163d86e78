import { broadcastShapes, count, type Dim, mayEqual, show } from './dims';
import { ofRank } from './known';
import { transpose } from './move';
import { invalid } from './problems';
import { squeeze, unsqueeze } from './reshape';
import { emit, type Value } from './value';

export function swapLast(x: Value): Value {
  const rank = x.shape.length;
  return rank < 2 ? x : transpose(x, [...count(rank - 2), rank - 1, rank - 2]);
}

/** a × b, or a × bᵀ. */
export function matMul(a: Value, b: Value, isTransposed = false): Value {
  if (ofRank(a, 1, Infinity).shape.length === 1) return squeeze(matMul(unsqueeze(a, [0]), b, isTransposed), [-2]);
  if (ofRank(b, 1, Infinity).shape.length === 1) return squeeze(matMul(a, unsqueeze(b, [1])), [-1]);
  const [inner, columns] = isTransposed ? b.shape.slice(-2).reverse() : b.shape.slice(-2);
  if (!mayEqual(a.shape.at(-1), inner) || a.type !== b.type)
    invalid(`${a.type} ${show(a.shape)} cannot be multiplied by ${b.type} ${show(b.shape)}`);
  const shape = [...broadcastShapes([a.shape.slice(0, -2), b.shape.slice(0, -2)]), a.shape.at(-2), columns] as Dim[];
  if (isTransposed && shape.length === 2 && a.type === 'float32') return emit('Gemm', [a, b], { transB: 1 }, { shape });
  return emit('MatMul', [a, isTransposed ? swapLast(b) : b], {}, { shape });
}
