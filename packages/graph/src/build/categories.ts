import { and, cast, greaterEqual, less, min, subtract, where } from './elementwise';
import { ofRank } from './known';
import { expand, lengthsOf, shapeFrom } from './move';
import { reduce } from './reduce';
import { reshape, unsqueeze } from './reshape';
import { emit, list, scalar, type Value } from './value';

/** How many of the rising `bounds` each element has reached, as a float. NaN is past them all. */
export function bucketize(x: Value, bounds: number[]): Value {
  const isBelow = less(unsqueeze(cast(x, 'float32'), [-1]), list('float32', bounds));
  return subtract(bounds.length, reduce('ReduceSum', cast(isBelow, 'float32'), [-1], false));
}

/** How often each number from 0 to below `depth` occurs along the last axis, as floats. Others are left out. */
export function bincount(given: Value, depth: Value, atMostOnce: boolean): Value {
  const ids = cast(ofRank(given, 1, 16), 'int64');
  const end = reshape(cast(depth, 'int64'), []);
  const isInside = and(greaterEqual(ids, 0), less(ids, end));
  const leading = ids.shape.slice(0, -1).map((_, axis) => lengthsOf(ids, axis));
  const zeros = expand(scalar('float32', 0), shapeFrom(...leading, end));
  const operands = [zeros, where(isInside, ids, 0), cast(isInside, 'float32')];
  const counts = emit('ScatterElements', operands, { axis: -1, reduction: 'add' });
  return atMostOnce ? min(counts, 1) : counts;
}
