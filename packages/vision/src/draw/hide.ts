// Blurs or replaces parts of an image, in place. The steps, the functions for a canvas and the command all use this.
import type { Image } from '@inferloom/core';
import { createImage, OPAQUE, wordsOf } from '@inferloom/core/values/pixels';
import { clipBox, widenBox } from '../boxes/box';
import type { Mask } from '../masks/mask';
import { fitImage } from '../pixels/fit';
import { type Box, cropImage } from '../pixels/image';
import { resizeImage } from '../pixels/resize';
import { parseColour } from './colour';

/** Gives what goes in place of a part of the picture, at its size. `cell` is the least detail that a blur may leave, in pixels. */
export type Fill = (part: Image, cell: number) => Image;

/** A detector's box leaves out the hair, the ears and often the chin. */
export const MARGIN = 0.25;
/** A box is reduced to this many cells along its longer side, however large it is. A blur of fixed radius would not hide a large face. */
const CELLS_A_BOX = 4;
const CELLS_A_BACKGROUND = 40;

/** The detail is thrown away, and not just spread, so no deconvolution brings it back. */
const blur: Fill = (part, cell) => {
  const [across, down] = [part.width, part.height].map((side) => Math.ceil(side / Math.max(3, cell) - 0.01) || 1);
  const cells = resizeImage(part, across as number, down as number, 'triangle');
  return resizeImage(cells, part.width, part.height, 'bicubic');
};

/** `'blur'`, a colour, or a picture that is scaled to cover the part. */
export function fillOf(fill: string | Image = 'blur'): Fill {
  if (fill === 'blur') return blur;
  if (typeof fill !== 'string')
    return ({ width, height }) => fitImage(fill, { size: [width, height], resize: 'cover', filter: 'triangle' }).image;
  const colour = parseColour(fill) | OPAQUE;
  return ({ width, height }) => {
    const plain = createImage(width, height);
    wordsOf(plain).fill(colour);
    return plain;
  };
}

/** An image in memory, or a canvas. */
export interface Surface {
  width: number;
  height: number;
  read(box: Box): Image;
  write(part: Image, box: Box): void;
}

export const surfaceOf = (image: Image): Surface => ({
  width: image.width,
  height: image.height,
  read: (box) => cropImage(image, box),
  write({ data }, { x, y, width, height }) {
    for (let row = 0; row < height; row++)
      image.data.set(data.subarray(row * width * 4, (row + 1) * width * 4), ((y + row) * image.width + x) * 4);
  },
});

export const copyImage = ({ width, height, data }: Image): Image => ({ width, height, data: data.slice() });

export function fillBoxes(surface: Surface, boxes: readonly Box[], fill: Fill, margin = MARGIN): void {
  for (const box of boxes) {
    const wide = widenBox(box, margin);
    const inside = clipBox(wide, surface);
    if (!inside) continue;
    const [x, y] = [Math.floor(inside.x), Math.floor(inside.y)];
    const right = Math.min(surface.width, Math.ceil(inside.x + inside.width));
    const bottom = Math.min(surface.height, Math.ceil(inside.y + inside.height));
    const whole = { x, y, width: right - x, height: bottom - y };
    const cell = (Math.max(wide.width, wide.height) + 2) / CELLS_A_BOX;
    surface.write(fill(surface.read(whole), cell), whole);
  }
}

/** Fills all that is off the mask's subject. A mask of another size is stretched over the surface. */
export function fillBackground(surface: Surface, { data, shape }: Mask, fill: Fill): void {
  const { width, height } = surface;
  const [rows, columns] = shape as [number, number];
  const whole = { x: 0, y: 0, width, height };
  const image = surface.read(whole);
  const [front, back] = [wordsOf(image), wordsOf(fill(image, Math.max(width, height) / CELLS_A_BACKGROUND))];
  const columnOf = Int32Array.from({ length: width }, (_, x) => ((x + 0.5) * columns) / width);
  for (let y = 0, at = 0; y < height; y++) {
    const row = Math.floor(((y + 0.5) * rows) / height) * columns;
    for (let x = 0; x < width; x++, at++) {
      const level = data[row + (columnOf[x] as number)] as number;
      if (level < 255) front[at] = mix(front[at] as number, back[at] as number, level + (level >> 7));
    }
  }
  surface.write(image, whole);
}

/** `weight` of 256 parts comes from `a`. Red and blue are summed in one word. */
function mix(a: number, b: number, weight: number): number {
  const redBlue = (a & 0xff00ff) * weight + (b & 0xff00ff) * (256 - weight);
  const green = (a & 0xff00) * weight + (b & 0xff00) * (256 - weight);
  return ((redBlue >>> 8) & 0xff00ff) | ((green >>> 8) & 0xff00) | OPAQUE;
}
