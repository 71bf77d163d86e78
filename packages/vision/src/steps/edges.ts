import type { Image, Preprocessing } from '@inferloom/core';
import { roundToEven } from '@inferloom/graph/tensor/cast';

/** The size that keeps an image's proportions, rounded as in transformers. With no edges, it is the image's own. */
export function sizeWithin(
  { width, height }: Pick<Image, 'width' | 'height'>,
  edges: Preprocessing['edges'],
): [width: number, height: number] {
  if (!edges) return [width, height];
  const { shortest, longest = Infinity } = edges;
  const [short, long] = [Math.min(width, height), Math.max(width, height)];
  const exact = (long / short) * shortest > longest ? (longest * short) / long : shortest;
  const side = Math.max(1, roundToEven(exact));
  // transformers leaves an image as it is if its shorter side is right. A mere line must still be shortened.
  const other = side === short && long <= longest * 2 ? long : Math.floor((exact * long) / short);
  return width < height ? [side, other] : [other, side];
}
