import type { Image } from '@inferloom/core';

import type { Box } from '../pixels/image';

export type Layout = 'NCHW' | 'NHWC';

export interface Size {
  width: number;
  height: number;
}

/**
 * A view of pixels: a sample is at `start + x·column + y·row + channel·plane`. Either layout, a crop
 * and another order of colours are all views of the same numbers, so none of them costs a copy.
 */
export interface Raster extends Size {
  data: Float32Array | Uint8ClampedArray;
  channels: number;
  start: number;
  column: number;
  row: number;
  plane: number;
}

export function shapeOf<Length>(layout: Layout, channels: Length, height: Length, width: Length): (Length | 1)[] {
  return layout === 'NCHW' ? [1, channels, height, width] : [1, height, width, channels];
}

/** Image number `index` of a tensor whose last three dimensions are in this layout. */
export function viewOf({ data, shape }: { data: Float32Array; shape: number[] }, layout: Layout, index = 0): Raster {
  const [a, b, c] = shape.slice(-3) as [number, number, number];
  const start = index * a * b * c;
  return layout === 'NCHW'
    ? { data, start, channels: a, height: b, width: c, plane: b * c, row: c, column: 1 }
    : { data, start, height: a, width: b, channels: c, row: b * c, column: c, plane: 1 };
}

export function blank({ width, height }: Size, channels: number): Raster {
  return viewOf({ data: new Float32Array(width * height * channels), shape: [height, width, channels] }, 'NHWC');
}

export function asBgr({ width, height, data }: Image): Raster {
  return reversed({ data, width, height, channels: 3, start: 0, column: 4, row: 4 * width, plane: 1 });
}

/** RGB as BGR, and the other way. */
export function reversed(raster: Raster): Raster {
  return { ...raster, start: raster.start + (raster.channels - 1) * raster.plane, plane: -raster.plane };
}

export function greyAsColour(raster: Raster): Raster {
  return { ...raster, channels: 3, plane: 0 };
}

export function cropped(raster: Raster, { x, y, width, height }: Box): Raster {
  return { ...raster, width, height, start: raster.start + x * raster.column + y * raster.row };
}

/** Between rasters of one size. */
export function copy(from: Raster, to: Raster): void {
  const [source, target] = [from.data, to.data];
  for (let channel = 0; channel < from.channels; channel++) {
    for (let y = 0; y < from.height; y++) {
      let read = from.start + y * from.row + channel * from.plane;
      let write = to.start + y * to.row + channel * to.plane;
      for (let x = 0; x < from.width; x++, read += from.column, write += to.column) {
        target[write] = source[read] as number;
      }
    }
  }
}

/** OpenCV's grey of a BGR raster, written to one of the same size. */
export function toGrey(from: Raster, to: Raster = blank(from, 1)): Raster {
  const { data, plane } = from;
  for (let y = 0; y < from.height; y++) {
    for (let x = 0; x < from.width; x++) {
      const at = from.start + y * from.row + x * from.column;
      to.data[to.start + y * to.row + x * to.column] =
        0.114 * (data[at] as number) + 0.587 * (data[at + plane] as number) + 0.299 * (data[at + 2 * plane] as number);
    }
  }
  return to;
}
