// Konduit's boxes and points are in fractions of the image, or of the part of it that a model saw.
import { failure, type Image, MAX_PIXELS } from '@inferloom/core';
import { clipBox } from '@inferloom/vision/boxes/box';
import { padImage } from '@inferloom/vision/pixels/fit';
import { type Box, cropImage } from '@inferloom/vision/pixels/image';
import type { Point } from '@inferloom/vision/pixels/warp';
import type { Size } from '@inferloom/vision/raster/raster';
import { resizeBytes } from '@inferloom/vision/raster/resize';
import type { Fitted } from '../../vision-keys';
import { centreOf } from '../images';

/** The part that IMAGE_TO_NDARRAY kept, in fractions. As in Konduit, both margins are those of the first side. */
export function regionOf(size: Size, fitted: Fitted): Box {
  const { x, y } = centreOf(size, fitted?.aspect);
  const [left, top] = [x / size.width, y / size.height];
  return {
    x: left,
    y: top,
    width: (size.width - x) / size.width - left,
    height: (size.height - y) / size.height - top,
  };
}

/** From fractions of a box to the units that the box is in. */
export const pointWithin = <P extends Point>(point: P, { x = 0, y = 0, width, height }: Size & Partial<Point>): P => ({
  ...point,
  x: x + point.x * width,
  y: y + point.y * height,
});

export const boxWithin = <B extends Box>(box: B, outer: Size & Partial<Point>): B => ({
  ...pointWithin(box, outer),
  width: box.width * outer.width,
  height: box.height * outer.height,
});

const isBetween = (value: number): boolean => value > 0 && value < 1;

/** A point in pixels stays. Konduit tells one by its x alone, and so misplaces a fraction on the left or right edge. */
export function toPixels<P extends Point>(point: P, size: Size, fitted: Fitted): P {
  const whole = pointWithin(point, regionOf(size, fitted));
  const isFraction = isBetween(whole.x) || ((whole.x === 0 || whole.x === 1) && isBetween(whole.y));
  return isFraction ? pointWithin(whole, size) : point;
}

export const resizeBox = <B extends Box>(box: B, width: number, height: number): B => ({
  ...box,
  x: box.x - (width - box.width) / 2,
  y: box.y - (height - box.height) / 2,
  width,
  height,
});

/** Lengthens one side about the centre, so that width / height is `aspect`. */
export function toAspect<B extends Box>(box: B, aspect: number | undefined, round = (side: number) => side): B {
  if (!aspect || aspect === box.width / box.height) return box;
  return aspect < box.width / box.height
    ? resizeBox(box, box.width, round(box.width / aspect))
    : resizeBox(box, round(box.height * aspect), box.height);
}

/** A box of whole pixels, black where it reaches outside the image. */
export function cutOut(image: Image, box: Box): Image {
  const inside = clipBox(box, image);
  if (!inside) return blackImage(box);
  return padImage(cropImage(image, inside), box.width, box.height, inside.x - box.x, inside.y - box.y);
}

const NOTHING: Image = { width: 0, height: 0, data: new Uint8ClampedArray() };
export const blackImage = ({ width, height }: Size): Image => padImage(NOTHING, width, height);

export const resized = (image: Image, { width, height }: Size, window: Box = { ...sizeOf(image), x: 0, y: 0 }): Image =>
  resizeBytes(image, window, [width, height], false);

export const wholeSide = (side: number): number => Math.max(1, Math.round(side));

export const sizeOf = ({ width, height }: Size): Size => ({ width, height });

/** Call it with the sizes of all the images that a step is about to make. */
export function checkTotalSize(sizes: Size[]): void {
  const pixels = sizes.reduce((sum, { width, height }) => sum + width * height, 0);
  if (pixels <= MAX_PIXELS) return;
  const reason = `The step would make ${Math.ceil(pixels / 1e6)} megapixels, over the limit of ${MAX_PIXELS / 1e6}.`;
  throw failure(
    'over-limit',
    reason,
    'Send fewer or smaller ones, and check whether coordinates are fractions or pixels.',
  );
}
