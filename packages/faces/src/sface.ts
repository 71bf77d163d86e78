import type { ValueRange } from '@inferloom/core';

/** SFace's publisher has it in two files, whose embeddings can be compared. */
export const SFACE_FLOAT = '0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79';
export const SFACE_8_BIT = 'fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee';

export const isSFace = (identity?: string): boolean => identity === SFACE_FLOAT || identity === SFACE_8_BIT;

/** The range that loses least when each dense layer's input is rounded to 8 bits, on faces of WIDER FACE. */
export const SFACE_RANGES: Record<string, ValueRange> = {
  conv_2_dw_relu: [-4.49, 9.25],
  conv_3_dw_relu: [-3.15, 10.05],
  conv_4_dw_relu: [-2.55, 8.75],
  conv_5_dw_relu: [-4.03, 7.28],
  conv_6_dw_relu: [-2.04, 11.93],
  conv_7_dw_relu: [-4.8, 7.7],
  conv_8_dw_relu: [-2.53, 7.95],
  conv_9_dw_relu: [-3, 8.33],
  conv_10_dw_relu: [-2.69, 9.98],
  conv_11_dw_relu: [-2.16, 7.38],
  conv_12_dw_relu: [-1.66, 12.82],
  conv_13_dw_relu: [-2.37, 12.93],
  conv_14_dw_relu: [-0.52, 7.17],
  flatten_254: [-0.52, 0.51],
};
