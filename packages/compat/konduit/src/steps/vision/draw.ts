import { failure, type Image } from '@inferloom/core';
import { numbersOf, wrongShape } from '@inferloom/vision/boxes/detections';
import { drawingOf, type Paint } from '@inferloom/vision/draw/shapes';
import type { Box } from '@inferloom/vision/pixels/image';
import type { NotedPoint, Notes } from '../../shapes';
import {
  type CANVAS,
  DRAW_BOXES,
  DRAW_FACES,
  DRAW_POINTS,
  FACE_BOXES,
  MAX_ITEMS,
  type SCALE,
  type Settings,
} from '../../vision-keys';
import { blackImage, boxWithin, pointWithin, regionOf, resized, toPixels, wholeSide } from './geometry';
import { disc, paintStrokes, rectangle, ring, type Stroke } from './strokes';
import { type Data, dataStep, findKey, imageAt, listAt, tensorAt } from './values';

/** Keeps its shape. A side of 0 sets no bound. */
function scaled(image: Image, { scale, resizeW, resizeH }: Settings<typeof SCALE>): Image {
  const factors = [resizeW / image.width, resizeH / image.height].filter(Boolean);
  const factor = { NONE: 1, AT_LEAST: Math.max(1, ...factors), AT_MOST: Math.min(1, ...factors) }[scale];
  if (factor === 1) return image;
  return resized(image, { width: wholeSide(image.width * factor), height: wholeSide(image.height * factor) });
}

const inWholePixels = ({ x, y, width, height }: Box, round = Math.round): Box => ({
  ...{ x: Math.trunc(x), y: Math.trunc(y) },
  ...{ width: round(width), height: round(height) },
});

const colourOf = ({ label }: Notes, colours: Record<string, string>, fallback: string): string =>
  label !== undefined && Object.hasOwn(colours, label) ? (colours[label] as string) : fallback;

export const drawBoxes = (paint: Paint) =>
  dataStep('drawBoxes', 'Draws boxes on a picture, and gives only that.', DRAW_BOXES, async (data, settings) => {
    const { classColors, color, lineThickness, drawLabel, drawProbability, fitted } = settings;
    const key = findKey(data, 'image', 'imageName', settings.imageName);
    const boxes = listAt(data, findKey(data, 'box', 'bboxName', settings.bboxName), 'box');
    const region = regionOf(imageAt(data, key), fitted);
    const image = scaled(imageAt(data, key), settings);
    const strokes = boxes.map((given): Stroke => {
      const box = inWholePixels(boxWithin(boxWithin(given, region), image));
      const caption = { box, label: drawLabel && given.label, score: drawProbability && given.probability };
      const [text] = drawLabel || drawProbability ? drawingOf(caption, image).texts : [];
      return { ...rectangle(box, colourOf(given, classColors, color), lineThickness), text };
    });
    if (fitted && settings.drawCropRegion)
      strokes.push(
        rectangle(inWholePixels(boxWithin(region, image), Math.trunc), settings.cropRegionColor, lineThickness),
      );
    return { [key]: await paintStrokes(paint, image, strokes) };
  });

export const drawFaces = (paint: Paint) =>
  dataStep(
    'drawFaces',
    "Draws faces' boxes and landmarks, and gives only that picture.",
    DRAW_FACES,
    async (data, settings) => {
      const { landmarkArray, pointColor, pointSize, fitted } = settings;
      const key = findKey(data, 'image', 'image', settings.image);
      const faces = listAt(data, FACE_BOXES, 'box').slice(0, fitted?.takesAll ? undefined : 1);
      const landmarks = tensorAt(data, landmarkArray);
      const [numbers, each] = [numbersOf(landmarks), landmarks.data.length / 2 / faces.length];
      if (
        faces.length > 0 &&
        (!Number.isInteger(each) || numbers.length > 2 * MAX_ITEMS || !numbers.every(Number.isFinite))
      )
        throw wrongShape(
          landmarkArray,
          landmarks,
          `[${faces.length},2×P]`,
          `Give x and y of up to ${MAX_ITEMS} points in all.`,
        );
      const region = regionOf(imageAt(data, key), fitted);
      const image = scaled(imageAt(data, key), settings);
      const strokes = faces.flatMap((face, index) => {
        const box = boxWithin(boxWithin(face, region), image);
        const rings = Array.from({ length: each }, (_, point) => {
          const [x = 0, y = 0] = numbers.subarray(2 * (index * each + point));
          return ring(pointWithin({ x, y }, box), pointColor, pointSize);
        });
        return settings.drawFaceBox ? [rectangle(inWholePixels(box), settings.faceBoxColor, 2), ...rings] : rings;
      });
      return { [key]: await paintStrokes(paint, image, strokes) };
    },
  );

/** The image that points go on, and the points in its pixels. */
export function canvasOf(data: Data, settings: Settings<typeof CANVAS>): { image: Image; points: NotedPoint[] } {
  const { image: key, width, height, fitted } = settings;
  const image = key ? imageAt(data, key) : width && height && blackImage({ width, height });
  if (!image) throw failure('invalid-config', 'There is nothing to draw on.', 'Set "image", or "width" and "height".');
  const points = settings.points.flatMap((name) => listAt(data, name, 'point'));
  return { image, points: points.map((point) => toPixels(point, image, fitted)) };
}

export const drawPoints = (paint: Paint) =>
  dataStep('drawPoints', 'Draws points on a picture, or on black.', DRAW_POINTS, async (data, settings) => {
    const { image, points } = canvasOf(data, settings);
    const { classColors, noClassColor, radius } = settings;
    const discs = points.map((point) => disc(point, colourOf(point, classColors, noClassColor), radius));
    return { ...data, [settings.outputName]: await paintStrokes(paint, image, discs) };
  });
