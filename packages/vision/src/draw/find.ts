import { isTensor } from '@inferloom/core/values/tensor';
import { isBox } from '../boxes/box';
import type { Mask } from '../masks/mask';
import type { Box } from '../pixels/image';
import type { Point } from '../pixels/warp';

/** Anything with a box, such as a face or a detection. */
export interface Boxed {
  box: Box;
  id?: number | null;
  label?: string;
  score?: number;
  match?: { name: string } | null;
  landmarks?: readonly Point[];
  mesh?: readonly Point[] | null;
}

export const isMask = (value: unknown): value is Mask =>
  isTensor(value) && value.type === 'uint8' && value.shape.length === 2;

const hasMembers = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !ArrayBuffer.isView(value) && !isTensor(value);

/** Every box at any depth of a value, with the record that holds it. */
export function findBoxes(value: unknown): Boxed[] {
  if (!hasMembers(value)) return [];
  if (isBox(value)) return [{ box: value }];
  const { box, ...others } = value;
  if (!isBox(box)) return Object.values(value).flatMap(findBoxes);
  return [value as unknown as Boxed, ...findBoxes({ ...others, mesh: null })];
}

/** Every mask of this size at any depth of a value. Without a size, any table of bytes is taken for one. */
export function findMasks(value: unknown, size?: Pick<Box, 'width' | 'height'>): Mask[] {
  if (isMask(value)) return !size || (value.shape[0] === size.height && value.shape[1] === size.width) ? [value] : [];
  return hasMembers(value) && !('box' in value) ? Object.values(value).flatMap((part) => findMasks(part, size)) : [];
}
