import { count } from '../ops/dims';
import { transpose } from './move';
import type { Value } from './value';

export const channelsFirst = (x: Value): Value =>
  transpose(x, [0, x.shape.length - 1, ...count(x.shape.length - 2, 1)]);

export const channelsLast = (x: Value): Value => transpose(x, [0, ...count(x.shape.length - 2, 2), 1]);

/** Does channels-first work on a channels-last tensor. `sinkTransposes` removes what that puts between layers. */
export const inChannelsFirst = (x: Value, work: (planes: Value) => Value): Value =>
  channelsLast(work(channelsFirst(x)));
