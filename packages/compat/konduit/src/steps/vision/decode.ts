// Detectors' tensors as Konduit's boxes. Unlike `boxes.decodeSsd` and `boxes.decodeYolo`, these keep the model's order and
// fractions, and clip nothing.
import { failure, type Tensor } from '@inferloom/core';
import { numbersOf, wrongShape } from '@inferloom/vision/boxes/detections';
import { type Scored, suppress } from '@inferloom/vision/boxes/suppress';
import { byCentre, byCorners, type NotedBox } from '../../shapes';
import { MAX_ITEMS, type Settings, SSD, SSD_OUTPUTS, YOLO } from '../../vision-keys';
import { onlyKey } from '../data';
import { fromLists } from '../detect';
import { resizeBox, toAspect } from './geometry';
import { dataStep, tensorAt, withOthers } from './values';

/** TensorFlow's classes count from 1. */
function ssdLabel(labels: string[] | undefined, number: number): string | undefined {
  const label = labels?.length === 0 ? 'no label provided' : labels?.[Math.trunc(number) - 1];
  if (!labels || label !== undefined) return label;
  const reason = `The model found class ${number}, and "classLabels" names 1 to ${labels.length}.`;
  throw failure('tensor-mismatch', reason, 'Give a label for each class, from class 1.');
}

export const ssd = dataStep('ssd', "Reads boxes from the outputs of TensorFlow's SSD.", SSD, (data, settings) => {
  const { classLabels, threshold, aspectRatio, scale = 1 } = settings;
  const [boxesKey, scoresKey, classesKey] = SSD_OUTPUTS;
  const [boxes, scores] = [tensorAt(data, boxesKey), tensorAt(data, scoresKey)];
  const classes = classLabels && tensorAt(data, classesKey);
  const [images, total, sides] = boxes.shape;
  if (boxes.shape.length !== 3 || images !== 1 || sides !== 4)
    throw wrongShape(boxesKey, boxes, '[1,N,4]', 'Send one picture at a time.');
  for (const [key, tensor] of Object.entries({ [scoresKey]: scores, [classesKey]: classes }))
    if (tensor && tensor.data.length !== total) throw wrongShape(key, tensor, `[1,${total}]`, 'Give one for each box.');
  const found = fromLists(boxes, classes, scores, threshold).map(({ box, class: number, score }) => {
    const shaped = toAspect(box, aspectRatio);
    const scaled = resizeBox(shaped, shaped.width * scale, shaped.height * scale);
    return byCorners({ ...scaled, label: ssdLabel(classLabels, number), probability: score });
  });
  return withOthers({ [settings.outputName]: found }, data, settings.keepOtherValues, [boxesKey, scoresKey]);
});

type Candidate = Scored & { box: NotedBox };

/** The candidates of each image, from a grid whose activations have been applied. */
function readGrid(key: string, grid: Tensor, settings: Settings<typeof YOLO>): Candidate[][] {
  const { nchw, threshold, classLabels = [], numClasses = classLabels.length } = settings;
  const [images = 0, channels = 0, rows = 0, columns = 0] = (nchw ? [0, 1, 2, 3] : [0, 3, 1, 2]).map(
    (axis) => grid.shape[axis],
  );
  const depth = 5 + numClasses;
  if (grid.shape.length !== 4 || grid.data.length === 0 || channels % depth !== 0) {
    const wanted = nchw ? `[N,B×${depth},H,W]` : `[N,H,W,B×${depth}]`;
    throw wrongShape(key, grid, wanted, 'Check "nchw", and "numClasses" or "classLabels".');
  }
  const [numbers, cells] = [numbersOf(grid), rows * columns];
  const [cellStride, channelStride] = nchw ? [1, cells] : [channels, 1];
  return Array.from({ length: images }, (_, image) => {
    const candidates: Candidate[] = [];
    for (let place = 0; place < cells; place++) {
      // Konduit goes down each column in turn.
      const [column, row] = [Math.floor(place / rows), place % rows];
      const start = image * cells * channels + (row * columns + column) * cellStride;
      for (let first = 0; first < channels; first += depth) {
        const at = (channel: number): number => numbers[start + (first + channel) * channelStride] as number;
        if (!(at(4) >= threshold)) continue;
        let best = 0;
        for (let each = 1; each < numClasses; each++) if (at(5 + each) > at(5 + best)) best = each;
        const centre = { x: (column + at(0)) / columns, y: (row + at(1)) / rows, width: 0, height: 0 };
        const notes = { label: classLabels[best] ?? String(best), probability: at(5 + best) };
        const box = { ...resizeBox(centre, at(2) / columns, at(3) / rows), ...notes };
        candidates.push({ box, class: best, score: at(4) * notes.probability });
      }
    }
    return candidates;
  });
}

export const yolo = dataStep(
  'yolo',
  "Reads boxes from YOLOv2's grid, and suppresses overlaps.",
  YOLO,
  (data, settings) => {
    const key = settings.input || onlyKey(data, 'Give the step an "input".');
    const perImage = readGrid(key, tensorAt(data, key), settings);
    const total = perImage.flat().length;
    if (total > MAX_ITEMS)
      throw failure('over-limit', `There are ${total} boxes, over the limit of ${MAX_ITEMS}.`, 'Raise "threshold".');
    const boxes = perImage.flatMap((candidates) => {
      const kept = new Set(suppress(candidates, { maxOverlap: settings.nmsThreshold }));
      return candidates.filter((candidate) => kept.has(candidate)).map(({ box }) => byCentre(box));
    });
    return withOthers({ [settings.output]: boxes }, data, settings.keepOtherValues);
  },
);
