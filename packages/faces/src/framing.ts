import type { Point } from '@inferloom/vision/pixels/affine';

/** Where the eyes, the nose tip and the corners of the mouth go in a crop of some size. */
export interface Framing {
  size: [width: number, height: number];
  template: Point[];
}

export const toPoints = (pairs: readonly (readonly number[])[]): Point[] => pairs.map(([x = 0, y = 0]) => ({ x, y }));

export const STANDARD_SIDE = 112;
/** ArcFace's template, which SFace and most other embedders share. */
const STANDARD_TEMPLATE = [
  [38.2946, 51.6963],
  [73.5318, 51.5014],
  [56.0252, 71.7366],
  [41.5493, 92.3655],
  [70.7299, 92.2041],
];

/** The standard template, scaled to a crop's height and centred across it. */
export function standardFraming(size: Framing['size'] = [STANDARD_SIDE, STANDARD_SIDE]): Framing {
  const [width, height] = size;
  const scale = height / STANDARD_SIDE;
  return {
    size,
    template: toPoints(STANDARD_TEMPLATE).map(({ x, y }) => ({ x: x * scale + (width - height) / 2, y: y * scale })),
  };
}
