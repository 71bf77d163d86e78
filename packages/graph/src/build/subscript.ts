import { invalid } from '../errors';
import { isKnown } from '../ops/dims';
import { dimsIn } from '../ops/operands';
import { gather } from './move';
import { unsqueeze } from './reshape';
import { type Cut, slice } from './slice';
import type { Value } from './value';

/** One entry between Python's brackets. */
export type Index = 'ellipsis' | 'new axis' | { at: Value | number } | Omit<Cut, 'axis'>;

/** One element of a list, as a number if it is known. */
export function elementAt(list: Value, index: number): Value | number {
  const dim = dimsIn(list)[index];
  return isKnown(dim) ? dim : gather(list, index, 0);
}

/** NumPy's basic indexing, which other frameworks call a strided slice. */
export function subscript(x: Value, indices: Index[]): Value {
  const spare = x.shape.length - indices.filter((index) => typeof index !== 'string').length;
  if (spare < 0) invalid(`it has more indices than the ${x.shape.length} axes`);
  const cuts: Cut[] = [];
  const picks: { axis: number; at: Value | number }[] = [];
  const added: number[] = [];
  let axis = 0;
  for (const index of indices) {
    if (index === 'ellipsis') axis += spare;
    else if (index === 'new axis') added.push(axis - picks.length + added.length);
    else if ('at' in index) picks.push({ ...index, axis: axis++ });
    else cuts.push({ ...index, axis: axis++ });
  }
  const picked = picks.reduceRight((rest, pick) => gather(rest, pick.at, pick.axis), slice(x, cuts));
  return unsqueeze(picked, added);
}
