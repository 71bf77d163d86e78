import { count, described, options } from '@inferloom/core';
import { clipBox } from '@inferloom/vision/boxes/box';
import type { Box } from '@inferloom/vision/pixels/image';
import { viewOf } from '@inferloom/vision/raster/raster';
import { resize } from '@inferloom/vision/raster/resize';
import * as z from 'zod/mini';
import { blur, gaussianKernel } from '../pixels/blur';
import { DETECTIONS, readDetections } from './detections';
import { boxOptions, originalSpec, targetShape } from './options';
import { floats, stockNode, zeros } from './stock-node';

const odd = z.refine<number>((size) => size % 2 === 1, 'A kernel needs a middle.\nMake it odd.');

export const faceBlur = stockNode({
  name: 'face_blur',
  description: "OVMS's node that blurs what a detector found, and then resizes the picture.",
  options: options({
    ...boxOptions,
    gaussian_blur_kernel_size: described('The width of the blur, an odd number.', count.check(z.lte(1001), odd)),
  }),
  inputs: ['image', 'detection'],
  outputs: ['image'],
  ports: (settings) => ({
    inputs: { image: originalSpec(settings), detection: DETECTIONS },
    outputs: { image: { ...floats(...targetShape(settings)), layout: settings.target_image_layout } },
  }),
  run({ image, detection }, settings) {
    // Other steps share the input.
    const picture = viewOf({ ...image, data: image.data.slice() }, settings.original_image_layout);
    const kernel = gaussianKernel(settings.gaussian_blur_kernel_size);
    for (const { box } of readDetections(detection, picture, settings.confidence_threshold)) {
      blur(picture, clipBox(box, picture) as Box, kernel);
    }
    const result = zeros(targetShape(settings));
    resize(picture, viewOf(result, settings.target_image_layout));
    return { image: result };
  },
});
