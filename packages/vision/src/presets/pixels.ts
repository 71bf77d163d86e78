import type { RunOn } from '@inferloom/core';
import { pipelineBuilder } from '@inferloom/core/builder';
import { checkOptions } from '@inferloom/core/check-options';
import type { TensorStep } from '@inferloom/tensors/index';
import type { VisionStep } from '../index';

/** What every preset for pictures takes. A model that says how its pixels are prepared needs none of it. */
export interface PixelOptions {
  /** Subtracted from pixels of 0 to 255. A model that does not say how its pixels are scaled needs this or `scale`. */
  mean?: number | number[];
  /** Then divides them: 255 gives 0 to 1. */
  scale?: number | number[];
  /** The order of the channels. The default is `rgb`. */
  colour?: 'rgb' | 'bgr' | 'grey';
  /** One side, or `[width, height]`. The default is the model's. */
  size?: number | number[];
  /** How an image gets that size. The default is the model's, or else `stretch`. */
  resize?: 'stretch' | 'contain' | 'cover';
  /** Where the model runs. With `server`, only the image at the model's size leaves the device. */
  runOn?: RunOn;
}

export const definePreset = pipelineBuilder<VisionStep | TensorStep>();

/** Checks the names of a preset's options, and sets apart those for `image.toTensor`. */
export function splitOptions<Options extends PixelOptions>(options: Options, own: (keyof Options & string)[]) {
  checkOptions(options, [...own, 'mean', 'scale', 'colour', 'size', 'resize', 'runOn']);
  const { mean, scale, colour, size, resize, ...rest } = options;
  return [{ mean, scale, colour, size, resize }, rest] as const;
}
