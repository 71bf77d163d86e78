import { findMismatch } from '@inferloom/core/values/kinds';
import type { Box } from '../pixels/image';
import type { Point } from '../pixels/warp';

export const BOX = { x: 'number', y: 'number', width: 'number', height: 'number' } as const;

export const isBox = (value: unknown): value is Box => !findMismatch(value, BOX, '');

/** Widens each side by a share of the box's size. */
export const widenBox = ({ x, y, width, height }: Box, margin: number): Box => ({
  x: x - width * margin,
  y: y - height * margin,
  width: width * (1 + 2 * margin),
  height: height * (1 + 2 * margin),
});

export const centreOf = ({ x, y, width, height }: Box): Point => ({ x: x + width / 2, y: y + height / 2 });

export const meanSide = ({ width, height }: Box): number => Math.sqrt(width * height);

export function hasArea({ x, y, width, height }: Box): boolean {
  return Number.isFinite(x + y + width + height) && width > 0 && height > 0;
}

/** The part of a box that is inside an image. `undefined` when there is none, or a number is not finite. */
export function clipBox(box: Box, { width, height }: Pick<Box, 'width' | 'height'>): Box | undefined {
  const [x, y] = [Math.max(0, box.x), Math.max(0, box.y)];
  const clipped = {
    x,
    y,
    width: Math.min(width, box.x + box.width) - x,
    height: Math.min(height, box.y + box.height) - y,
  };
  return hasArea(box) && hasArea(clipped) ? clipped : undefined;
}

export function sharedArea(a: Box, b: Box): number {
  const across = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x);
  const down = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
  return across > 0 && down > 0 ? across * down : 0;
}

/** Intersection over union. */
export function overlap(a: Box, b: Box): number {
  const shared = sharedArea(a, b);
  return shared / (a.width * a.height + b.width * b.height - shared);
}
