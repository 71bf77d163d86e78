import { described, fraction, options, withDefault } from '@inferloom/core';
import { clipBox, overlap } from '@inferloom/vision/boxes/box';
import { cropped, type Raster, viewOf } from '@inferloom/vision/raster/raster';
import { project, rotation } from '@inferloom/vision/raster/warp';
import * as z from 'zod/mini';
import { TEXT_OUTPUTS, type Text, textOutputs, textSpecs } from './crops';
import { cropOptions, originalSpec, side } from './options';
import { floats, stockNode } from './stock-node';

/** A cell's side, in pixels. */
const CELL = 4;
const { fround, trunc } = Math;

const inCells = side.check(
  z.refine((length) => length % CELL === 0, "EAST's cells are 4 pixels wide.\nMake it a multiple of 4."),
);
const share = z.number().check(z.gte(0));

const schema = options({
  ...cropOptions,
  original_image_width: described("The input's width, a multiple of 4.", z.clone(inCells)),
  original_image_height: described("The input's height, a multiple of 4.", z.clone(inCells)),
  overlap_threshold: withDefault('Leaves out a box whose IoU with a better one is more.', fraction, 0.3),
  box_width_adjustment: withDefault('Widens each side of a box by this share.', share, 0),
  box_height_adjustment: withDefault('The same, for its height.', share, 0),
  rotation_angle_threshold: withDefault('Levels text that leans by more degrees.', z.int().check(z.gte(0)), 20),
});
type Settings = z.output<typeof schema>;

interface RotatedText extends Text {
  radians: number;
  /** Of the text itself, and not of the upright box around it. */
  height: number;
}

export const eastOcr = stockNode({
  name: 'east_ocr',
  description: "OVMS's node that crops and levels the text that EAST found, best first.",
  options: schema,
  inputs: ['image', 'scores', 'geometry'],
  outputs: [...TEXT_OUTPUTS],
  ports(settings) {
    const grid = [1, settings.original_image_height / CELL, settings.original_image_width / CELL];
    const inputs = { image: originalSpec(settings), scores: floats(...grid, 1), geometry: floats(...grid, 5) };
    return { inputs, outputs: textSpecs(settings) };
  },
  run({ image, scores, geometry }, settings) {
    const picture = viewOf(image, settings.original_image_layout);
    const found: RotatedText[] = [];
    for (let cell = 0; cell < scores.data.length; cell++) {
      const score = scores.data[cell] as number;
      if (!(score >= fround(settings.confidence_threshold))) continue;
      const text = readCell(cell, geometry.data.subarray(5 * cell, 5 * cell + 5), picture, settings);
      if (text) found.push({ ...text, score });
    }
    return textOutputs(suppress(found, settings), (text) => deskew(text, picture, settings), settings);
  },
});

/** Every product is rounded to float32 before it is cut to whole pixels, since that decides the pixel. */
function readCell(
  cell: number,
  [top = 0, right = 0, bottom = 0, left = 0, radians = 0]: Float32Array,
  picture: Raster,
  settings: Settings,
): Omit<RotatedText, 'score'> | undefined {
  const [cos, sin] = [fround(Math.cos(radians)), fround(Math.sin(radians))];
  const [height, width] = [fround(top + bottom), fround(right + left)];
  const columns = picture.width / CELL;
  const cornerX = CELL * (cell % columns) + trunc(fround(fround(cos * right) + fround(sin * bottom)));
  const cornerY = CELL * trunc(cell / columns) + trunc(fround(fround(cos * bottom) - fround(sin * right)));

  const span = (corner: number, sides: number[], adjustment: number, limit: number): [number, number] => {
    const steps = sides.map((length) => trunc(fround(length)));
    const low = steps.reduce((sum, step) => sum + Math.min(step, 0), corner);
    const high = steps.reduce((sum, step) => sum + Math.max(step, 0), corner);
    const start = Math.max(0, trunc(fround(low - fround((high - low) * fround(adjustment)))));
    const end = Math.min(limit, trunc(fround(high + fround((high - start) * fround(adjustment)))));
    return [start, end - start];
  };
  const [x, across] = span(cornerX, [-sin * height, -cos * width], settings.box_width_adjustment, picture.width);
  const [y, down] = span(cornerY, [-cos * height, sin * width], settings.box_height_adjustment, picture.height);
  const box = clipBox({ x, y, width: across, height: down }, picture);
  return box && { box, radians, height };
}

/** Greedy NMS. Of two cells with one score, the later wins. */
function suppress(texts: RotatedText[], settings: Settings): RotatedText[] {
  const kept: RotatedText[] = [];
  for (const text of texts.reverse().sort((a, b) => b.score - a.score)) {
    if (kept.length === settings.max_output_batch) break;
    if (kept.every(({ box }) => fround(overlap(box, text.box)) <= fround(settings.overlap_threshold))) kept.push(text);
  }
  return kept;
}

function deskew({ box, radians, height }: RotatedText, picture: Raster, settings: Settings): Raster {
  const crop = cropped(picture, box);
  if (Math.abs((radians * 180) / Math.PI) <= settings.rotation_angle_threshold) return crop;
  const rows = fround(height * fround(1 + fround(settings.box_height_adjustment)));
  const band = { x: 0, y: trunc(fround(box.height - rows) / 2), width: box.width, height: trunc(rows) };
  const turned = project(crop, rotation(crop.width >> 1, crop.height >> 1, -radians));
  return cropped(turned, clipBox(band, turned) ?? { ...box, x: 0, y: 0 });
}
