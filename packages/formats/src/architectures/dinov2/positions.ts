// DINOv2 is trained on one grid of patches and used on another, so its positions are resized as PyTorch resizes.
import { bytesOf } from '@inferloom/graph/constants';
import { floatsIn, type StoredWeight } from '../../safetensors/read';
import { misshapen } from '../../weights';
import type { PatchGrid } from '../blocks/patches';

type Tap = [index: number, weight: number];

/** Keys' cubic kernel. */
function cubic(distance: number, a: number): number {
  const x = Math.abs(distance);
  if (x < 1) return ((a + 2) * x - (a + 3)) * x * x + 1;
  return x < 2 ? (((x - 5) * x + 8) * x - 4) * a : 0;
}

/** With antialiasing the kernel is Pillow's: it widens with the scale, and is cut off at the edges, not clamped. */
function tapsAt(at: number, from: number, to: number, antialias: boolean): Tap[] {
  const centre = ((at + 0.5) * from) / to - 0.5;
  const [spread, a] = antialias ? [Math.max(1, from / to), -0.5] : [1, -0.75];
  const taps: Tap[] = [];
  for (let index = Math.ceil(centre - 2 * spread); index <= centre + 2 * spread; index++) {
    const inside = Math.min(Math.max(index, 0), from - 1);
    if (inside === index || !antialias) taps.push([inside, cubic((index - centre) / spread, a)]);
  }
  const total = taps.reduce((sum, [, weight]) => sum + weight, 0);
  return taps.map(([index, weight]) => [index, weight / total]);
}

/** Resizes the middle axis of [outer, from, inner]. */
function resizeAxis(source: Float32Array, from: number, to: number, inner: number, antialias: boolean): Float32Array {
  const outer = source.length / from / inner;
  const result = new Float32Array(outer * to * inner);
  for (let line = 0; line < outer * to; line++) {
    for (const [index, weight] of tapsAt(line % to, from, to, antialias)) {
      const start = (Math.floor(line / to) * from + index) * inner;
      for (let i = 0, at = line * inner; i < inner; i++, at++)
        result[at] = (result[at] as number) + weight * (source[start + i] as number);
    }
  }
  return result;
}

/** `positions` has a row for each patch of a square. */
export function resizePositions(
  positions: StoredWeight,
  { rows, columns }: PatchGrid,
  antialias: boolean,
): StoredWeight {
  const [count = 0, width = 0] = positions.shape;
  const side = Math.sqrt(count);
  if (!Number.isInteger(side) || side === 0) throw misshapen('embeddings.position_embeddings', positions);
  const narrowed = resizeAxis(floatsIn(positions), side, columns, width, antialias);
  return {
    shape: [rows * columns, width],
    data: bytesOf(resizeAxis(narrowed, side, rows, columns * width, antialias)),
  };
}
