import type { Image } from '@inferloom/core';

/** The stencil's arms are this part of the width, so that crops of any size score alike. */
const ARMS_ACROSS = 56;

/**
 * How much fine detail the middle half of a picture has: 0 when it is flat, about 1.7 for noise.
 * Along each axis, the sum of |second differences| of the green channel is divided by that of |first
 * differences|, so contrast cancels. The lesser of the two counts, which catches motion blur.
 */
export function sharpness({ width, height, data }: Image): number {
  const arm = Math.max(1, Math.round(width / ARMS_ACROSS));
  const [left, top] = [Math.max(arm, width >> 2), Math.max(arm, height >> 2)];
  const along = (step: number): number => {
    let [bend, slope] = [0, 0];
    for (let y = top; y < height - top; y++) {
      for (let x = left; x < width - left; x++) {
        const at = (y * width + x) * 4 + 1;
        const before = data[at - step] as number;
        const after = data[at + step] as number;
        bend += Math.abs(before + after - 2 * (data[at] as number));
        slope += Math.abs(after - before);
      }
    }
    return slope === 0 ? 0 : bend / slope;
  };
  return Math.min(along(arm * 4), along(arm * width * 4));
}
