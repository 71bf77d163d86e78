import { sizeOf } from '@inferloom/core';
import { invalid } from '../errors';
import { allocateNumbers, roundToEven } from '../tensor/cast';
import { cubic, linear, type Tap } from '../tensor/interpolate';
import { clamp } from '../tensor/map';
import { contiguous } from '../tensor/move';
import { count, mayEqual, show } from './dims';
import { required } from './operands';
import type { Operator, Operators } from './operator';

type Attributes = { mode: string; padding_mode: string; align_corners: number };

/** Mirrors a position at both ends until it lies between them. */
function reflect(x: number, least: number, most: number): number {
  const span = most - least;
  return span > 0 ? most - Math.abs((Math.abs(x - least) % (2 * span)) - span) : least;
}

/** The elements along one axis that a coordinate from −1 to 1 reads. */
function tapsAt(coordinate: number, length: number, attributes: Partial<Attributes>): Tap[] {
  const { mode = 'linear', padding_mode: padding = 'zeros', align_corners: isAligned } = attributes;
  const margin = isAligned ? 0 : 0.5;
  const [least, most] = [-margin, length - 1 + margin];
  const position = Math.fround(least + (Math.fround(coordinate + 1) / 2) * (most - least));
  const inside = (index: number): number =>
    padding === 'zeros' ? index : clamp(padding === 'border' ? index : reflect(index, least, most), 0, length - 1);
  const [kernel, radius] = mode.endsWith('cubic') ? [cubic, 2] : [linear, 1];
  const taps: Tap[] =
    mode === 'nearest'
      ? [[roundToEven(inside(position)), 1]]
      : count(2 * radius, Math.floor(position) - radius + 1).map((index) => [inside(index), kernel(index - position)]);
  return taps.filter(([index]) => index >= 0 && index < length);
}

const gridSample: Operator<Attributes> = {
  infer([{ shape }, given]) {
    const grid = required(given).shape;
    if (grid.length !== shape.length || !mayEqual(grid[0], shape[0]) || !mayEqual(grid.at(-1), shape.length - 2))
      invalid(`a grid of ${show(grid)} does not suit ${show(shape)}`);
    return { shape: [...shape.slice(0, 2), ...grid.slice(1, -1)] };
  },
  evaluate([x, grid], { attributes }, { type, shape }) {
    const [source, coordinates] = [contiguous(x), contiguous(required(grid))];
    const [batch = 0, channels = 0, ...lengths] = x.shape;
    const [data, area, places] = [allocateNumbers(type, sizeOf(shape)), sizeOf(lengths), sizeOf(shape.slice(2))];
    for (let point = 0; point < batch * places; point++) {
      let taps: Tap[] = [[0, 1]];
      for (const [axis, length] of lengths.entries()) {
        // A point's coordinates start with the last axis.
        const own = tapsAt(coordinates[(point + 1) * lengths.length - 1 - axis] as number, length, attributes);
        taps = taps.flatMap(([outer, by]) => own.map(([index, weight]): Tap => [outer * length + index, by * weight]));
      }
      for (let channel = 0; channel < channels; channel++) {
        const plane = Math.floor(point / places) * channels + channel;
        let sum = 0;
        for (const [index, weight] of taps) sum += weight * (source[plane * area + index] as number);
        data[plane * places + (point % places)] = sum;
      }
    }
    return { shape, data };
  },
  isCostly: true,
};

export const GRID_SAMPLE: Operators = { GridSample: gridSample };
