// Making and comparing views of maps. program/views.ts says what one is.

import { sizeOf } from '@inferloom/core';
import type { FeatureMap } from '../../program/buffers';
import { BATCH, type Channels, type Factor, HEIGHT, isChannels, lengthOf, WIDTH } from '../../program/views';
import type { MapValue } from './values';

export const allChannels = ({ channels }: FeatureMap): Channels => ({ length: channels, stride: 1 });
export const isAlike = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);
export const channelsIn = (factors: Factor[]): number => sizeOf(factors.filter(isChannels).map(({ length }) => length));

/** Joins neighbours that run on from one another. */
export function joined(factors: Factor[]): Factor[] {
  const result: Factor[] = [];
  for (const factor of factors) {
    const outer = result.at(-1) ?? BATCH;
    if (isChannels(factor) && isChannels(outer) && outer.stride === factor.length * factor.stride)
      result.splice(-1, 1, { length: outer.length * factor.length, stride: factor.stride });
    else result.push(factor);
  }
  return result;
}

/** A view in its one spelling, so that equal ones are alike. */
export function viewOf(map: FeatureMap, axes: Factor[][], offset = 0): MapValue {
  const isLong = (factor: Factor): boolean => lengthOf(factor, map.shape) !== 1;
  return { kind: 'map', map, axes: axes.map((factors) => joined(factors.filter(isLong))), offset };
}

/** As [N,C,H,W] or [N,H,W,C], less the width and then the height for a lower rank. */
export function inLayout(map: FeatureMap, layout: FeatureMap['layout'] = 'nchw', rank = 4): MapValue {
  const [channels, spatial] = [allChannels(map), [HEIGHT, WIDTH].slice(0, rank - 2)];
  const factors = [BATCH, ...(layout === 'nchw' ? [channels, ...spatial] : [...spatial, channels])];
  return viewOf(
    map,
    factors.map((factor) => [factor]),
  );
}

/** The map's channels that a view has, in its order. */
export function picksOf({ axes, offset }: MapValue): number[] {
  let picks = [offset];
  for (const { length, stride } of axes.flat().filter(isChannels)) {
    // Nearly every node asks, for thousands of channels, and `flatMap` is many times slower.
    const finer: number[] = [];
    for (const first of picks) for (let index = 0; index < length; index++) finer.push(first + index * stride);
    picks = finer;
  }
  return picks;
}

/** The same axes on a map that has just the view's channels, in its order. */
export function renumbered({ axes }: MapValue, map: FeatureMap): MapValue {
  let stride = channelsIn(axes.flat());
  const renumber = (factor: Factor): Factor => {
    if (!isChannels(factor)) return factor;
    stride /= factor.length;
    return { length: factor.length, stride };
  };
  return viewOf(
    map,
    axes.map((factors) => factors.map(renumber)),
  );
}

/** Whether this axis is channels alone, and no other has any. */
export const isChannelAxis = ({ axes }: MapValue, axis: number): boolean =>
  axes.length > 0 && axes.every((factors, at) => factors.every((factor) => isChannels(factor) === (at === axis)));
