import { invalid } from '../errors';
import { count, show } from '../ops/dims';
import { dimsIn } from '../ops/operands';
import { cast } from './elementwise';
import { ofRank } from './known';
import { transpose } from './move';
import { flat } from './reshape';
import { slice } from './slice';
import { emit, integers, type Value } from './value';

/** `pads` has what goes before each axis, then what goes after. A negative number cuts. */
export function pad(x: Value, pads: Value | number[], fillValue?: Value, mode = 'constant'): Value {
  const amounts = Array.isArray(pads) ? integers(pads) : cast(pads, 'int64');
  const result = emit('Pad', fillValue ? [x, amounts, fillValue] : [x, amounts], { mode });
  return dimsIn(amounts).every((amount) => amount === 0) ? x : result;
}

/** For each axis that follows the batch and the channels. */
export type Margins = [before: number, after: number][];

export const padMargins = (x: Value, margins: Margins, fillValue?: Value): Value =>
  pad(x, [0, 0, ...margins.map(([before]) => before), 0, 0, ...margins.map(([, after]) => after)], fillValue);

export function cropMargins(x: Value, margins: Margins): Value {
  const cuts = margins.map(([start, after], at) => ({ axis: at + 2, start, end: -after || undefined }));
  return slice(x, cuts);
}

/** TensorFlow and NumPy give a pair for each axis. */
export const padPairs = (x: Value, pairs: Value, fillValue?: Value, mode?: string): Value =>
  pad(x, flat(transpose(ofRank(pairs, 2))), fillValue, mode);

/** From a flat list with a pair for each axis of `x` after the channels. */
export function marginsFor(x: Value, numbers: number[]): Margins {
  const axes = count(x.shape.length - 2);
  if (numbers.length !== 2 * axes.length || numbers.some((each) => each < 0))
    invalid(`margins of [${numbers}] do not suit ${show(x.shape)}`);
  return axes.map((axis) => numbers.slice(2 * axis, 2 * axis + 2) as [number, number]);
}
