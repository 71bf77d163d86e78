import { count, defineStep, described, fraction, isTensor, options, type Tensor, withDefault } from '@inferloom/core';
import { sigmoid } from '@inferloom/graph/tensor/map';
import { softmax } from '@inferloom/graph/tensor/reduce';
import { numbersOf } from '@inferloom/vision/boxes/detections';
import { suppress } from '@inferloom/vision/boxes/suppress';
import type { Box } from '@inferloom/vision/pixels/image';
import * as z from 'zod/mini';
import type { DetectedObject } from '../values';
import { RECORDS } from './cells';

/** Its box is in fractions of the image. */
interface Found {
  example: number;
  box: Box;
  class: number;
  score: number;
  confidence: number;
}

/** Those of YOLOv2 for COCO, in cells of the grid. */
const PRIORS: [number, number][] = [
  [0.57273, 0.677385],
  [1.87446, 2.06253],
  [3.33843, 5.47434],
  [7.88282, 3.52778],
  [9.77052, 9.16828],
];
const MAX_OVERLAP = 0.4;

/** YOLOv2's raw grid, `[batch, priors × (5 + classes), rows, columns]`. */
function fromGrid(grid: Tensor, priors: [number, number][], threshold: number): Found[] | undefined {
  const [batch = 0, channels = 0, rows = 0, columns = 0] = grid.shape;
  const depth = channels / priors.length;
  if (grid.shape.length !== 4 || !Number.isInteger(depth) || depth < 6) return undefined;
  const [data, cells] = [numbersOf(grid), rows * columns];
  return Array.from({ length: batch }, (_, example) => {
    const candidates: Found[] = [];
    for (const [prior, [across, down]] of priors.entries()) {
      for (let cell = 0; cell < cells; cell++) {
        const at = (channel: number): number =>
          data[(example * channels + prior * depth + channel) * cells + cell] as number;
        const score = sigmoid(at(4));
        if (!(score >= threshold)) continue;
        const classes = softmax(Float32Array.from({ length: depth - 5 }, (_, index) => at(5 + index)));
        const confidence = Math.max(...classes);
        const [width, height] = [(across * Math.exp(at(2))) / columns, (down * Math.exp(at(3))) / rows];
        const x = ((cell % columns) + sigmoid(at(0))) / columns - width / 2;
        const y = (Math.floor(cell / columns) + sigmoid(at(1))) / rows - height / 2;
        const box = { x, y, width, height };
        candidates.push({ example, box, class: classes.indexOf(confidence), score, confidence });
      }
    }
    return suppress(candidates, { maxOverlap: MAX_OVERLAP });
  }).flat();
}

/** The outputs of TensorFlow's detection models, whose boxes are top, left, bottom and right. */
export function fromLists(boxes: Tensor, classes: Tensor | undefined, scores: Tensor, threshold: number): Found[] {
  const [corners, numbers] = [numbersOf(boxes), classes && numbersOf(classes)];
  return [...numbersOf(scores)].flatMap((score, index) => {
    if (!(score >= threshold)) return [];
    const [y = 0, x = 0, bottom = 0, right = 0] = corners.subarray(index * 4, index * 4 + 4);
    const example = Math.floor(index / (scores.shape.at(-1) ?? 1));
    const box = { x, y, width: right - x, height: bottom - y };
    return { example, box, class: numbers?.[index] ?? 0, score, confidence: score };
  });
}

export const detect = defineStep({
  name: 'konduit.detect',
  description: "Reads objects from SSD's boxes, classes and scores, or from a YOLOv2 grid. Other records give `null`.",
  options: options({
    outputs: described('The names of the records. SSD\'s hold "box", "class" and "score".', z.array(z.string())),
    size: described('`[width, height]` of the picture, for when only a tensor was sent.', z.tuple([count, count])),
    threshold: withDefault('The least score.', fraction, 0.5),
    priors: withDefault("YOLO's box sizes, in cells.", z.array(z.tuple([z.number(), z.number()])), PRIORS),
    labels: withDefault('By id for SSD, and in order for YOLO.', z.record(z.string(), z.string()), {}),
  }),
  inputs: { records: RECORDS, 'picture?': 'image' },
  outputs: { objects: 'json' },
  run({ records, picture }, { options: { outputs, size, threshold, priors, labels } }) {
    const tensorAt = (index: number): Tensor | undefined => records[index]?.find(isTensor);
    const [boxes, classes, scores] = ['box', 'class', 'score'].map((word) =>
      tensorAt(outputs.findIndex((name) => name.includes(word))),
    );
    const grid = tensorAt(0);
    const isSsd = boxes && classes && scores;
    const found = isSsd ? fromLists(boxes, classes, scores, threshold) : grid && fromGrid(grid, priors, threshold);
    const [width, height] = picture ? [picture.width, picture.height] : size;
    const names: Record<number, string> = isSsd ? labels : Object.values(labels);
    const objects = found?.map(
      ({ example, box, class: predictedClass, confidence }): DetectedObject => ({
        exampleNumber: example,
        centerX: (box.x + box.width / 2) * width,
        centerY: (box.y + box.height / 2) * height,
        width: box.width * width,
        height: box.height * height,
        confidence,
        predictedClass,
        label: names[predictedClass] ?? String(predictedClass),
      }),
    );
    return { objects: objects ?? null };
  },
});
