import { sizeOf } from '@inferloom/core';
import { allocateLike, contiguous } from './move';
import { around } from './offsets';
import type { View } from './view';

export type Tap = [index: number, weight: number];

/** The weight of an element at this distance. It is 0 from 1 on. */
export const linear = (distance: number): number => Math.max(0, 1 - Math.abs(distance));

/** Keys' cubic kernel, which is 0 from 2 on. */
export function cubic(distance: number, a = -0.75): number {
  const x = Math.abs(distance);
  return x <= 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : x < 2 ? a * (((x - 5) * x + 8) * x - 4) : 0;
}

/** Each position along the result's axis is a weighted sum of positions along the view's. The view holds floats. */
export function interpolate(view: View, axis: number, taps: Tap[][]): View {
  const [source, shape] = [contiguous(view), view.shape.with(axis, taps.length)];
  const [outer, length, inner] = around(view.shape, axis);
  const data = allocateLike(source, sizeOf(shape));
  for (let block = 0, to = 0; block < outer; block++) {
    for (const own of taps) {
      for (const [index, weight] of own) {
        const from = (block * length + index) * inner;
        for (let i = 0; i < inner; i++) data[to + i] = (data[to + i] as number) + weight * (source[from + i] as number);
      }
      to += inner;
    }
  }
  return { shape, data };
}
