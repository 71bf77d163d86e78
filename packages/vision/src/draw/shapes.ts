// What is drawn for a pipeline's results. A canvas and sharp each have a few lines that paint these shapes.
import type { Image } from '@inferloom/core';
import { createImage, wordsOf } from '@inferloom/core/values/pixels';
import { MESH_CONTOURS, MESH_POINTS } from '@inferloom/formats/tflite/face-landmarker/contours';
import type { Mask } from '../masks/mask';
import type { Box } from '../pixels/image';
import type { Point } from '../pixels/warp';
import { parseColour } from './colour';
import { type Boxed, findBoxes, findMasks } from './find';
import { layOutLabels } from './labels';

export interface DrawOptions {
  /** As `#rrggbb`. The default is `#19e68c`. */
  colour?: string;
  /** In pixels. Text and points grow with it. The default suits the picture's size. */
  lineWidth?: number;
  /** `false` leaves out the text beside each box. */
  labels?: boolean;
  /** For a picture that is shown mirrored, as a webcam's often is. The text still reads from left to right. */
  mirrored?: boolean;
}

export interface Drawing {
  colour: string;
  /** Translucent, and of the picture's size. */
  layers: Image[];
  /** SVG path data, stroked with round ends. */
  paths: { data: string; width: number }[];
  /** Outlined in black. `y` is the baseline. */
  texts: { text: string; x: number; y: number; size: number; outline: number }[];
}

/** Gives a copy of the image with the drawing on it. */
export type Paint = (image: Image, drawing: Drawing) => Image | Promise<Image>;

type Size = Pick<Box, 'width' | 'height'>;

const MAX_CAPTION = 200;
/** A generous mean for sans-serif letters, as a share of the font's size. sharp cannot measure text before it draws. */
const LETTER_WIDTH = 0.6;
const isPoint = (point: Point | undefined): boolean => Number.isFinite(point?.x) && Number.isFinite(point?.y);
const pointsIn = (list: unknown): Point[] => (Array.isArray(list) ? list.filter(isPoint) : []);

function captionOf({ id, label, score, match }: Boxed): string {
  // Beside a name, the detector's score would read as the chance that the name is right.
  const parts =
    match === undefined
      ? [typeof id === 'number' && `#${id}`, label, typeof score === 'number' && score.toFixed(2)]
      : [match?.name ?? 'unknown'];
  const caption = parts.filter((part) => typeof part === 'string').join(' ');
  return caption.slice(0, MAX_CAPTION).replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, ' ');
}

function textsOf(captions: { box: Box; text: string }[], picture: Size, line: number): Drawing['texts'] {
  const size = line * 7;
  const labels = captions.map(({ box, text }) => ({ box, width: text.length * size * LETTER_WIDTH, height: line * 8 }));
  return layOutLabels(labels, picture, line / 2).map(({ x, y }, index) => {
    return { text: captions[index]?.text as string, x, y: y + line * 6.5, size, outline: line };
  });
}

/** The colour at half strength over the subject. */
function layerOf({ data, shape }: Mask, colour: number, mirrored: boolean): Image {
  const [height, width] = shape as [number, number];
  const layer = createImage(width, height);
  const words = wordsOf(layer);
  for (let i = 0; i < words.length; i++) words[i] = colour | (((data[i] as number) >> 1) << 24);
  if (mirrored) for (let y = 0; y < height; y++) words.subarray(y * width, (y + 1) * width).reverse();
  return layer;
}

/** The boxes, labels, landmarks, meshes and masks that are anywhere in `results`. */
export function drawingOf(
  results: unknown,
  size: Size,
  options: DrawOptions = {},
  masks = findMasks(results, size),
): Drawing {
  const { colour = '#19e68c', labels = true, mirrored = false } = options;
  const { lineWidth: line = Math.max(2, Math.round(Math.max(size.width, size.height) / 600)) } = options;
  const word = parseColour(colour);
  const layers = masks.map((mask) => layerOf(mask, word, mirrored));
  const drawing: Drawing = { colour, layers, paths: [], texts: [] };
  const across = (x: number): number => (mirrored ? size.width - x : x);
  const at = ({ x, y }: Point): string => `${across(x).toFixed(2)} ${y.toFixed(2)}`;
  const dots = (points: Point[]): string => points.map((point) => `M${at(point)}h0.01`).join('');
  const add = (data: string, width: number): unknown => data && drawing.paths.push({ data, width });
  const captions: { box: Box; text: string }[] = [];

  for (const item of findBoxes(results)) {
    const { x, y, width, height } = item.box;
    if (!Number.isFinite(x + y + width + height)) continue;
    const left = Math.min(across(x), across(x + width));
    add(`M${left} ${y}h${width}v${height}h${-width}z`, line);
    const mesh = pointsIn(item.mesh);
    if (mesh.length === 0) add(dots(pointsIn(item.landmarks)), Math.min(line * 3, width / 15));
    add(dots(mesh), Math.min(line, width / 80));
    if (mesh.length === MESH_POINTS) {
      const contours = Object.values(MESH_CONTOURS).map((path) => path.map((index) => at(mesh[index] as Point)));
      add(contours.map((points) => `M${points.join('L')}`).join(''), Math.min(line, width / 80));
    }
    const text = labels ? captionOf(item) : '';
    if (text) captions.push({ box: { x: left, y, width, height }, text });
  }
  return { ...drawing, texts: textsOf(captions, size, line) };
}
