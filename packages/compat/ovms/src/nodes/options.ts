import { choice, count, described, fraction, withDefault } from '@inferloom/core';
import { shapeOf } from '@inferloom/vision/raster/raster';
import * as z from 'zod/mini';
import type { Spec } from '../spec';

export const side = count.check(z.lte(16_384));
export const layout = () => choice('NCHW', 'NHWC');

/** What the nodes that find boxes in an image share. */
export const boxOptions = {
  original_image_width: described("The input's width.", z.clone(side)),
  original_image_height: described("The input's height.", z.clone(side)),
  original_image_layout: withDefault("The input's layout.", layout(), 'NCHW'),
  target_image_width: described("The output's width.", z.clone(side)),
  target_image_height: described("The output's height.", z.clone(side)),
  target_image_layout: withDefault("The output's layout.", layout(), 'NCHW'),
  confidence_threshold: described('Leaves out boxes that score less.', z.clone(fraction)),
};

export const cropOptions = {
  ...boxOptions,
  convert_to_gray_scale: withDefault('Gives one channel.', z.boolean(), false),
  max_output_batch: withDefault('The most crops to give.', count, 100),
};

export type BoxOptions = z.output<z.ZodMiniObject<typeof boxOptions>>;
export type CropOptions = z.output<z.ZodMiniObject<typeof cropOptions>>;

export function originalSpec(options: BoxOptions): Spec {
  const { original_image_layout: order, original_image_height: height, original_image_width: width } = options;
  return { type: 'float32', shape: shapeOf(order, 3, height, width), layout: order };
}

export function targetShape(options: BoxOptions & Partial<CropOptions>): number[] {
  const { target_image_layout: order, target_image_height: height, target_image_width: width } = options;
  return shapeOf(order, options.convert_to_gray_scale ? 1 : 3, height, width);
}
