import { count } from '../ops/dims';
import { transpose } from './move';
import type { Value } from './value';

export const channelsFirst = (x: Value): Value =>
  transpose(x, [0, x.shape.length - 1, ...count(x.shape.length - 2, 1)]);

export const channelsLast = (x: Value): Value => transpose(x, [0, ...count(x.shape.length - 2, 2), 1]);

/** Does channels-first work on a tensor in either layout. `sinkTransposes` removes what that puts between layers. */
export const inChannelsFirst = (x: Value, work: (planes: Value) => Value, isAlready = false): Value =>
  isAlready ? work(x) : channelsLast(work(channelsFirst(x)));

/** From TensorFlow's [...kernel, a, b] to ONNX's [b, a, ...kernel]. */
export function kernelLast(filters: Value): Value {
  const rank = filters.shape.length;
  return transpose(filters, [rank - 1, rank - 2, ...count(rank - 2)]);
}
