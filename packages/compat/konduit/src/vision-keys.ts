// The keys and defaults of the second generation's steps for boxes, crops and drawing. They check a Konduit file, and are
// the options of the native steps. A key with no default is required, and its description says what it takes.
import { choice, count, described, fraction, options } from '@inferloom/core';
import * as z from 'zod/mini';
import { colour } from './pixels/colours';
import { flag, mapOf, word, words } from './section';
import { readBox, readPoint } from './shapes';

/** In one list. Each costs a crop or a drawing, which a request must not ask for without end. */
export const MAX_ITEMS = 10_000;

const [maybe, or] = [z.optional, z._default];
const name = maybe(word);
const names = maybe(words);
const positive = maybe(z.number().check(z.gt(0)));
/** Java writes 0 for one that is not set. */
const length = (most: number, value: number) => or(z.int().check(z.gte(0), z.lte(most)), value);
const side = length(100_000, 0);
const thickness = (value: number) => length(1000, value);
const needed = <Schema extends z.ZodMiniType>(what: string, schema: Schema): Schema => described(what, z.clone(schema));

const NO_POINT = 'This is not a point.\nWrite { "coords": [x, y] }.';
const NO_BOX = 'This is not a box.\nWrite "x1", "x2", "y1" and "y2", or "cx", "cy", "h" and "w".';
const points = (total: number) => z.array(z.unknown().check(z.refine(readPoint, NO_POINT))).check(z.length(total));

/** What the step's `imageToNDArrayConfig` says: the shape of the centre crop, and whether all of a list was taken. */
export const fitted = maybe(options({ aspect: maybe(z.tuple([count, count])), takesAll: maybe(flag) }));
export type Fitted = z.output<typeof fitted>;

export const SSD = {
  classLabels: names,
  keepOtherValues: or(flag, true),
  threshold: or(z.number(), 0.5),
  scale: positive,
  aspectRatio: positive,
  outputName: or(word, 'bounding_boxes'),
};

export const YOLO = {
  input: name,
  output: or(word, 'bounding_boxes'),
  nchw: or(flag, true),
  threshold: or(z.number(), 0.5),
  nmsThreshold: or(fraction, 0.5),
  numClasses: maybe(count),
  classLabels: names,
  keepOtherValues: or(flag, true),
};

export const FILTER = {
  classesToKeep: needed('the labels of the boxes to keep', words.check(z.minLength(1))),
  inputName: name,
  outputName: or(word, 'bounding_boxes'),
  keepOtherValues: or(flag, true),
};

export const TO_POINT = {
  bboxName: name,
  outputName: name,
  keepOtherFields: or(flag, true),
  method: or(choice('TOP_LEFT', 'TOP_RIGHT', 'BOTTOM_LEFT', 'BOTTOM_RIGHT', 'CENTER'), 'CENTER'),
};

export const TO_ABSOLUTE = { imageName: name, imageH: maybe(count), imageW: maybe(count), toConvert: names, fitted };

export const RESIZE = {
  inputNames: names,
  height: maybe(count),
  width: maybe(count),
  aspectRatioHandling: or(choice('STRETCH', 'CENTER_CROP', 'PAD'), 'STRETCH'),
};

export const CROP = {
  imageName: name,
  cropName: name,
  cropPoints: maybe(points(2)),
  cropBox: maybe(z.unknown().check(z.refine(readBox, NO_BOX))),
  coordsArePixels: or(flag, false),
};

export const EXTRACT = {
  imageName: name,
  bboxName: name,
  outputName: name,
  keepOtherFields: or(flag, true),
  aspectRatio: positive,
  resizeH: maybe(count),
  resizeW: maybe(count),
  fitted,
};

/** An image always has three channels here, so `outputChannels` changes nothing. */
export const GREY = { imageName: name, outputChannels: maybe(z.int()) };

export const PERSPECTIVE = {
  inputNames: names,
  outputNames: names,
  sourcePoints: maybe(points(4)),
  sourcePointsName: name,
  targetPoints: maybe(points(4)),
  targetPointsName: name,
  referenceImage: name,
  referenceWidth: maybe(count),
  referenceHeight: maybe(count),
  keepOtherFields: or(flag, true),
};

const cells = (direction: string) => needed(`the number of cells ${direction}`, count.check(z.lte(1000)));
/** A fixed grid has `points`, and any other takes them from the values. */
export const GRID = {
  imageName: name,
  points: maybe(points(4)),
  pointsName: name,
  gridX: cells('across'),
  gridY: cells('down'),
  coordsArePixels: or(flag, false),
};

export const CROP_GRID = {
  ...GRID,
  boundingBoxName: name,
  // Konduit writes it, and no longer reads it.
  outputCoordinates: maybe(flag),
  keepOtherFields: or(flag, false),
  aspectRatio: positive,
  outputName: or(word, 'crops'),
};

export const DRAW_GRID = {
  ...GRID,
  borderColor: or(colour, 'lime'),
  gridColor: maybe(colour),
  borderThickness: thickness(1),
  gridThickness: maybe(z.int().check(z.gte(0), z.lte(1000))),
};

export const SCALE = { scale: or(choice('NONE', 'AT_LEAST', 'AT_MOST'), 'NONE'), resizeH: side, resizeW: side };

export const DRAW_BOXES = {
  imageName: name,
  bboxName: name,
  drawLabel: or(flag, false),
  drawProbability: or(flag, false),
  classColors: or(mapOf(colour), {}),
  color: or(colour, 'lime'),
  lineThickness: thickness(1),
  ...SCALE,
  drawCropRegion: or(flag, false),
  cropRegionColor: or(colour, 'blue'),
  fitted,
};

export const DRAW_FACES = {
  image: name,
  landmarkArray: needed('the name of the tensor of landmarks', word),
  drawFaceBox: or(flag, true),
  faceBoxColor: or(colour, 'lime'),
  pointColor: or(colour, 'red'),
  pointSize: thickness(1),
  ...SCALE,
  outputName: name,
  fitted,
};

/** Points go on an image, or on a black one of a size. */
export const CANVAS = {
  points: needed('the names of the points', words.check(z.minLength(1))),
  image: name,
  width: maybe(count),
  height: maybe(count),
  outputName: or(word, 'image'),
  fitted,
};

export const DRAW_POINTS = {
  ...CANVAS,
  radius: thickness(5),
  classColors: or(mapOf(colour), {}),
  noClassColor: or(colour, 'lime'),
};

export const DRAW_HEATMAP = {
  ...CANVAS,
  radius: or(count.check(z.lte(1000)), 15),
  fadingFactor: or(fraction, 0.9),
  opacity: or(fraction, 0.5),
  keepOtherValues: or(flag, true),
};

export const DRAW_SEGMENTATION = {
  segmentArray: needed('the name of the tensor of classes', word),
  image: name,
  classColors: or(z.array(colour), []),
  opacity: or(fraction, 0.5),
  backgroundClass: maybe(z.int()),
  outputName: or(word, 'image'),
  fitted,
};

export type Settings<Keys extends z.core.$ZodLooseShape> = z.output<z.ZodMiniObject<Keys>>;

export const SSD_OUTPUTS = ['detection_boxes', 'detection_scores', 'detection_classes'] as const;
export const FACE_BOXES = 'img_bbox';
