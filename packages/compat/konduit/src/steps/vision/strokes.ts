// OpenCV's lines, rectangles and circles as paths for the painter that `draw.results` uses.
import type { Image } from '@inferloom/core';
import type { Drawing, Paint } from '@inferloom/vision/draw/shapes';
import type { Box } from '@inferloom/vision/pixels/image';
import type { Point } from '@inferloom/vision/pixels/warp';
import { toHex } from '../../pixels/colours';

export interface Stroke {
  colour: string;
  path: string;
  width: number;
  text?: Drawing['texts'][number];
}

/** Painters keep coordinates in 24 bits. */
const FAR = 1e6;

/** OpenCV names a pixel by its whole coordinates, and a path by its centre. */
const centre = (place: number): number => Math.trunc(Math.min(Math.max(place, -FAR), FAR)) + 0.5;
const at = ({ x, y }: Point): string => `${centre(x)} ${centre(y)}`;

/** The pixels that a line of OpenCV's really covers. */
const widthOf = (thickness: number): number => (thickness <= 1 ? 1 : 2 * Math.ceil(thickness / 2) + 1);

export const line = (from: Point, to: Point, colour: string, thickness: number): Stroke => ({
  colour,
  path: `M${at(from)}L${at(to)}`,
  width: widthOf(thickness),
});

/** The box is in whole pixels, and the line runs through its outermost ones. */
export function rectangle({ x, y, width, height }: Box, colour: string, thickness: number): Stroke {
  const [right, bottom] = [centre(x + Math.max(0, width - 1)), centre(y + Math.max(0, height - 1))];
  return { colour, path: `M${at({ x, y })}H${right}V${bottom}H${centre(x)}z`, width: widthOf(thickness) };
}

export const disc = (point: Point, colour: string, radius: number): Stroke => ({
  colour,
  path: `M${at(point)}h0.01`,
  width: 2 * radius + 1,
});

export function ring(point: Point, colour: string, radius: number): Stroke {
  const half = (across: number): string => `a${radius} ${radius} 0 0 0 ${across} 0`;
  const path = `M${at(point)}m${-radius} 0${half(2 * radius)}${half(-2 * radius)}`;
  return radius > 0 ? { colour, path, width: 1 } : disc(point, colour, 0);
}

/** A drawing has one colour, so the colours go on in the order that they first appear. */
export async function paintStrokes(paint: Paint, image: Image, strokes: Stroke[]): Promise<Image> {
  let result = image;
  for (const colour of new Set(strokes.map((stroke) => stroke.colour))) {
    const own = strokes.filter((stroke) => stroke.colour === colour);
    const paths = own.map(({ path: data, width }) => ({ data, width }));
    const texts = own.flatMap(({ text }) => text ?? []);
    result = await paint(result, { colour: toHex(colour) as string, layers: [], paths, texts });
  }
  return result;
}
