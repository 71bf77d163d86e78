// InsightFace's SCRFD, prepared and decoded as that library does.
import { describeTensor, failure, type Image, type ModelInfo, storageOf, type Tensor } from '@inferloom/core';
import { suppress } from '@inferloom/vision/boxes/suppress';
import { padImage } from '@inferloom/vision/pixels/fit';
import { resizeImage } from '@inferloom/vision/pixels/resize';
import { readImagePort, tensorWriter } from '@inferloom/vision/pixels/to-tensor';
import type { Point } from '@inferloom/vision/pixels/warp';
import { type FoundFace, scaleFace } from '../face';
import type { Detector } from './detector';

type Size = [width: number, height: number];

/** Each level has three outputs, with a row an anchor: a score, distances to a box's sides, and five points. */
const WIDTHS = { scores: 1, boxes: 4, points: 10 };
/** By the number of levels. */
const ANCHORS_A_CELL: Record<number, number> = { 3: 2, 5: 1 };
const FIRST_STRIDE = 8;
/** For a model that takes any size. The small one finds faces that fill the image. */
const SIZES: Size[] = [
  [128, 128],
  [640, 640],
];

const ofWidth = <T extends { shape?: (number | null)[] }>(heads: T[], width: number): T[] =>
  heads.filter(({ shape }) => shape?.at(-1) === width);

/** A detector for the model, if it has SCRFD's outputs. Their names differ from file to file. */
export function asScrfd({ name, inputs, outputs }: ModelInfo): Detector | undefined {
  const [input] = inputs;
  const port = input && inputs.length === 1 ? readImagePort(input) : undefined;
  const [levels = 0, boxes, points = 0] = Object.values(WIDTHS).map((width) => ofWidth(outputs, width).length);
  const anchors = ANCHORS_A_CELL[levels];
  if (!input || !port || !anchors || boxes !== levels || outputs.length !== 2 * levels + points) return undefined;
  if (points !== levels) {
    const reason = `The model "${name}" is an SCRFD that gives no landmarks, which aligning and tracking need.`;
    throw failure(
      'unsupported-model',
      reason,
      'Use one with "kps" in its name, or the detector of an InsightFace pack.',
    );
  }
  const write = tensorWriter({ layout: port.layout, colour: 'rgb', mean: 127.5, scale: 128, type: 'float32' });

  return async (image, model, { minScore, maxOverlap }) => {
    const candidates: FoundFace[][] = [];
    for (const size of port.size ? [port.size] : SIZES) {
      const fitted = fitInCorner(image, size);
      const heads = Object.values(await model.run({ [input.name]: write(padImage(fitted, ...size)) }));
      const faces = decode(heads, size, anchors, minScore);
      candidates.push(faces.map((face) => scaleFace(face, image.height / fitted.height)));
    }
    // InsightFace counts both ends of a side in an overlap.
    const widened = candidates.flat().map((face) => {
      const { box, score } = face;
      return { face, score, box: { ...box, width: box.width + 1, height: box.height + 1 } };
    });
    return suppress(widened, { maxOverlap }).map(({ face }) => face);
  };
}

/** The free side is rounded down, where `fitImage` rounds to the nearest. */
function fitInCorner(image: Image, [width, height]: Size): Image {
  const ratio = image.height / image.width;
  const sides = ratio > height / width ? [height / ratio, height] : [width, width * ratio];
  const size = sides.map((side) => Math.max(1, Math.floor(side))) as Size;
  return resizeImage(storageOf(image, 'file')?.reduced ?? image, ...size, 'bilinear');
}

function decode(heads: Tensor[], [width, height]: Size, anchors: number, minScore: number): FoundFace[] {
  const finestFirst = heads.toSorted((a, b) => b.data.length - a.data.length);
  return ofWidth(finestFirst, WIDTHS.scores).flatMap((_, level) => {
    const stride = FIRST_STRIDE << level;
    const columns = Math.floor(width / stride);
    const rows = columns * Math.floor(height / stride) * anchors;
    const headOf = (length: number): Float32Array => {
      const { data } = ofWidth(finestFirst, length)[level] as Tensor;
      if (data.length === rows * length) return data as Float32Array;
      const reason = `The outputs ${heads.map(describeTensor).join(', ')} are not SCRFD's for ${width}×${height} pixels.`;
      throw failure('unsupported-model', reason, 'Use YuNet, SCRFD or BlazeFace as the detector.');
    };
    const [scores, boxes, points] = [headOf(WIDTHS.scores), headOf(WIDTHS.boxes), headOf(WIDTHS.points)];

    const faces: FoundFace[] = [];
    for (let row = 0; row < rows; row++) {
      const score = scores[row] as number;
      if (!(score >= minScore)) continue;
      const cell = Math.floor(row / anchors);
      const pointAt = (offsets: Float32Array, at: number, sign = 1): Point => ({
        x: ((cell % columns) + sign * (offsets[at] as number)) * stride,
        y: (Math.floor(cell / columns) + sign * (offsets[at + 1] as number)) * stride,
      });
      const [start, end] = [pointAt(boxes, row * WIDTHS.boxes, -1), pointAt(boxes, row * WIDTHS.boxes + 2)];
      const landmarks = [0, 2, 4, 6, 8].map((offset) => pointAt(points, row * WIDTHS.points + offset));
      faces.push({ box: { ...start, width: end.x - start.x, height: end.y - start.y }, score, landmarks });
    }
    return faces;
  });
}
