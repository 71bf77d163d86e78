import { options, withDefault } from '@inferloom/core';
import { clipBox } from '@inferloom/vision/boxes/box';
import type { Box } from '@inferloom/vision/pixels/image';
import { cropped, viewOf } from '@inferloom/vision/raster/raster';
import * as z from 'zod/mini';
import { cropsSpec, perCrop, stackCrops } from './crops';
import { DETECTIONS, type Detection, readDetections } from './detections';
import { cropOptions, originalSpec } from './options';
import { floats, stockNode } from './stock-node';

const ANY_LABEL = -1;

export const objectDetection = stockNode({
  name: 'model_zoo_intel_object_detection',
  description: "OVMS's node that crops what a detector found. `coordinates` are the detector's own fractions.",
  options: options({
    ...cropOptions,
    filter_label_id: withDefault('Keeps only this label; -1 keeps all.', z.int(), ANY_LABEL),
  }),
  inputs: ['image', 'detection'],
  outputs: ['images', 'coordinates', 'confidences', 'label_ids'],
  ports: (settings) => ({
    inputs: { image: originalSpec(settings), detection: DETECTIONS },
    outputs: {
      images: cropsSpec(settings),
      coordinates: floats(null, 1, 4),
      confidences: floats(null, 1, 1),
      label_ids: { type: 'int32', shape: [null, 1, 1] },
    },
  }),
  run({ image, detection }, settings) {
    const picture = viewOf(image, settings.original_image_layout);
    const found = readDetections(detection, picture, settings.confidence_threshold)
      .filter(({ label }) => [ANY_LABEL, label].includes(settings.filter_label_id))
      .slice(0, settings.max_output_batch);
    // A box over the left or top edge is moved inside, as in OVMS: embeddings stored from such crops must still match.
    const partOf = ({ box }: Detection) =>
      cropped(picture, clipBox({ ...box, x: Math.max(box.x, 0), y: Math.max(box.y, 0) }, picture) as Box);
    const corners = found.map((each) => each.corners);
    const [scores, labels] = [found.map(({ score }) => [score]), found.map(({ label }) => [label])];
    return {
      images: stackCrops(found, partOf, settings),
      coordinates: perCrop('float32', 4, corners),
      confidences: perCrop('float32', 1, scores),
      label_ids: perCrop('int32', 1, labels),
    };
  },
});
