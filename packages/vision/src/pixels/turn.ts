import type { Image } from '@inferloom/core';
import { type Affine, warpImage } from './warp';

/** The image turned anticlockwise by 0 to 3 quarter turns, and what takes its points back. No pixel is blended. */
export function turnImage(image: Image, quarters: number): { image: Image; toSource: Affine } {
  const { width, height } = image;
  const transforms: Affine[] = [
    [1, 0, 0, 0, 1, 0],
    [0, -1, width - 1, 1, 0, 0],
    [-1, 0, width - 1, 0, -1, height - 1],
    [0, 1, 0, -1, 0, height - 1],
  ];
  const toSource = transforms[quarters] as Affine;
  const [across, down] = quarters % 2 ? [height, width] : [width, height];
  return { image: quarters === 0 ? image : warpImage(image, toSource, across, down), toSource };
}
