import type { ModelInfo, Tensor } from '@inferloom/core';
import type { Labels } from '@inferloom/tensors/labels';
import { readYolo, yoloLayout } from '../boxes/yolo';
import { type Decoder, type DetectOptions, USUAL } from './decoder';

export function yoloDecoder(model: ModelInfo, given: DetectOptions, labels: Labels): Decoder | undefined {
  // An export for segments has their prototypes too, before or after the boxes.
  const port = model.outputs.find(({ shape }) => !shape || shape.length === 3);
  if (!port) return undefined;
  const layout = yoloLayout(model, given as Parameters<typeof yoloLayout>[1]);
  // The defaults of Ultralytics' predict, and of YOLOv5's detect.py.
  const {
    minScore = 0.25,
    maxOverlap = layout.format === 'v5' ? 0.45 : 0.7,
    limit = USUAL.limit,
    acrossClasses,
  } = given;
  const settings = { minScore, maxOverlap, limit, acrossClasses };
  return {
    outputs: [port.name],
    decode: (outputs, placement) => readYolo(outputs[port.name] as Tensor, placement, layout, settings, labels),
  };
}
