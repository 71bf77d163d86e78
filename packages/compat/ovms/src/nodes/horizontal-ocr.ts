import { options } from '@inferloom/core';
import { clipBox } from '@inferloom/vision/boxes/box';
import { cropped, viewOf } from '@inferloom/vision/raster/raster';
import { TEXT_OUTPUTS, type Text, textOutputs, textSpecs } from './crops';
import { cropOptions, originalSpec } from './options';
import { floats, stockNode } from './stock-node';

const ROW = 5;
const { fround, trunc } = Math;

export const horizontalOcr = stockNode({
  name: 'horizontal_ocr',
  description: "OVMS's node that crops upright text. A row of `boxes` is two corners in pixels, and a score.",
  options: options(cropOptions),
  inputs: ['image', 'boxes'],
  outputs: [...TEXT_OUTPUTS],
  ports: (settings) => ({
    inputs: { image: originalSpec(settings), boxes: floats(null, ROW) },
    outputs: textSpecs(settings),
  }),
  run({ image, boxes: { data } }, settings) {
    const picture = viewOf(image, settings.original_image_layout);
    const texts: Text[] = [];
    for (let at = 0; at < data.length && texts.length < settings.max_output_batch; at += ROW) {
      const [x1 = 0, y1 = 0, x2 = 0, y2 = 0, score = 0] = data.subarray(at, at + ROW);
      const size = { width: trunc(fround(x2 - x1)), height: trunc(fround(y2 - y1)) };
      const box = clipBox({ x: trunc(x1), y: trunc(y1), ...size }, picture);
      if (box && score >= fround(settings.confidence_threshold)) texts.push({ box, score });
    }
    return textOutputs(texts, ({ box }) => cropped(picture, box), settings);
  },
});
