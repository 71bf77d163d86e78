import { make } from './dom';
import type { SeenFace } from './recognise';
import { type Source, sizeOf } from './source';

const SIDE = 160;

/** A square with room for the hair, moved as need be to stay inside the picture. */
export function thumbnailOf(source: Source, { box }: SeenFace): string {
  const { width, height } = sizeOf(source);
  const side = Math.min(1.4 * Math.max(box.width, box.height), width, height);
  const x = Math.max(0, Math.min(box.x + (box.width - side) / 2, width - side));
  const y = Math.max(0, Math.min(box.y + (box.height - side) / 2, height - side));
  const canvas = make('canvas', { width: SIDE, height: SIDE });
  canvas.getContext('2d')?.drawImage(source.element, x, y, side, side, 0, 0, SIDE, SIDE);
  return canvas.toDataURL('image/jpeg', 0.85);
}
