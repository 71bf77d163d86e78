import { count, defineStep, described, options, withDefault } from '@inferloom/core';
import { BOX } from '@inferloom/vision/boxes/box';
import { resizeBytes } from '@inferloom/vision/raster/resize';
import * as z from 'zod/mini';

export const resize = defineStep({
  name: 'konduit.resize',
  description:
    "A bilinear resize of a picture, or of a box in it, in OpenCV's own integer arithmetic. `image.resize` may be one level away from that, which shows in a small network's scores.",
  options: options({
    size: described('`[width, height]`.', z.tuple([count, count])),
    grey: withDefault('Makes it grey first.', z.boolean(), false),
  }),
  inputs: { image: 'image', 'box?': BOX },
  outputs: { image: 'image' },
  run: ({ image, box = { x: 0, y: 0, width: image.width, height: image.height } }, { options: { size, grey } }) => ({
    image: resizeBytes(image, box, size, grey),
  }),
});
