import type { Tensor } from '@inferloom/core';

/** A tensor `[height, width]` with a byte for each pixel of an image: 255 on the subject, 0 off it, and between where unsure. */
export type Mask = Tensor<'uint8'>;
