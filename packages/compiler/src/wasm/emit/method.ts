// Chooses how a convolution goes over its window: plainly, by Winograd's tiles, or by the taps that are inside the map.
import { sizeOf } from '@inferloom/core';
import { clamp } from '@inferloom/graph/tensor/map';
import { sum } from '@inferloom/graph/tensor/reduce';
import { perAxis } from '../../program/buffers';
import { times } from '../assembler/code';
import { BLOCK, type ConvLayer, tilesAlong } from '../layers';

/** In multiply-adds: transforming one channel of one position, and fetching a byte of weights for one image. */
const [TRANSFORM_COST, FETCH_COST] = [8, 1.4];
/** With fewer channels, finding a tap would cost as much as its products. */
const FEWEST_CLIPPED = 32;
/** A tile takes a tap if any of its pixels does, which adds about so many along a row. */
const TILE_SLACK = 3;
/** Tiles with wider gaps would be mostly empty on a map that is smaller than the typical one. */
const WIDEST_FREE_GAP = 4;

/** Roughly the share of its taps that a layer takes if it skips those in the padding. */
function liveShare({ input, window: { size, dilation, pads } }: ConvLayer): number {
  const shareOf = (axis: 0 | 1, tap: number): number => {
    const outside = Math.abs(tap * dilation[axis] - pads[axis]) - axis * TILE_SLACK;
    return clamp(1 - outside / input.size[axis], 0, 1) / size[axis];
  };
  return sizeOf(perAxis((axis) => sum(times(size[axis], (tap) => shareOf(axis, tap)))));
}

const clips = (layer: ConvLayer): boolean =>
  layer.groups === 1 &&
  layer.input.channels >= FEWEST_CLIPPED &&
  Math.max(...layer.window.dilation) > 1 &&
  liveShare(layer) < 0.9;

/** The tile that costs least, if any costs less than the plain method. */
export function winogradTile(layer: ConvLayer): ConvLayer['winograd'] {
  const { kind, input, output, groups, window } = layer;
  const isPlain = String([window.size, window.stride, groups]) === '3,3,1,1,1';
  if (kind !== 'conv' || !isPlain || input.integers || input.channels < BLOCK) return undefined;
  if (!output.isFixed && Math.max(...window.dilation) > WIDEST_FREE_GAP) return undefined;
  const pairs = input.lanes * output.lanes;
  const costOf = (tile?: number): number => {
    if (!tile) return 9 * (clips(layer) ? liveShare(layer) : 1) * pairs * (sizeOf(output.size) + 4 * FETCH_COST);
    const tiles = sizeOf(perAxis((axis) => tilesAlong(output.size[axis], tile, window.dilation[axis])));
    const perTile = pairs + TRANSFORM_COST * (input.lanes + output.lanes);
    return (tile + 2) ** 2 * (tiles * perTile + pairs * 4 * FETCH_COST);
  };
  return ([undefined, 2, 4] as const).reduce((best, tile) => (costOf(tile) < costOf(best) ? tile : best));
}

/** Gives the border that the layer then needs around its input. */
export function chooseMethod(layer: ConvLayer): number {
  layer.winograd = winogradTile(layer);
  layer.clips = !layer.winograd && clips(layer);
  return layer.winograd || layer.clips ? 1 : Math.max(...layer.window.pads);
}
