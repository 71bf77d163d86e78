// DataVec's image transforms, by the names of their classes.
import { checkImageSize, count, failure } from '@inferloom/core';
import { equalised } from '@inferloom/vision/raster/colour';
import { blank, copy, cropped, type Raster } from '@inferloom/vision/raster/raster';
import { resize } from '@inferloom/vision/raster/resize';
import { perspective, project, rotation } from '@inferloom/vision/raster/warp';
import * as z from 'zod/mini';
import { CONVERSIONS, conversionCode } from './conversions';
import type { JavaRandom } from './random';

function transform<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
  apply: (image: Raster, settings: z.output<z.ZodMiniObject<Shape>>, random?: JavaRandom) => Raster,
) {
  return { settings: z.object(shape), apply };
}

const amount = z._default(z.number(), 0);
const margin = z._default(z.int().check(z.gte(0), z.lte(2 ** 30)), 0);

/** With a seed, an amount is the most that is drawn, either way. */
const upTo = (most: number, random?: JavaRandom): number => (random ? most * (2 * random.nextFloat() - 1) : most);

function canvas(width: number, height: number, { channels }: Raster): Raster {
  checkImageSize(width, height);
  return blank({ width, height }, channels);
}

export const TRANSFORMS = {
  BoxImageTransform: transform({ width: count, height: count }, (image, { width, height }) => {
    const box = canvas(width, height, image);
    const [x, y] = [Math.trunc((image.width - width) / 2), Math.trunc((image.height - height) / 2)];
    const shared = { width: Math.min(image.width, width), height: Math.min(image.height, height) };
    const window = (sign: number) => ({ x: Math.max(sign * x, 0), y: Math.max(sign * y, 0), ...shared });
    copy(cropped(image, window(1)), cropped(box, window(-1)));
    return box;
  }),
  ColorConversionTransform: transform({ conversionCode }, (image, { conversionCode: code }) => {
    const [channels, convert] = CONVERSIONS[code] as (typeof CONVERSIONS)[number];
    if (image.channels === channels) return convert(image);
    const reason = `The conversion ${code} takes ${channels} channels, and the picture has ${image.channels}.`;
    throw failure('tensor-mismatch', reason, "Correct the code, or the step's dimensions.");
  }),
  CropImageTransform: transform(
    { cropTop: margin, cropLeft: margin, cropBottom: margin, cropRight: margin },
    (image, { cropTop, cropLeft, cropBottom, cropRight }, random) => {
      const cut = (most: number): number => random?.nextInt(most + 1) ?? most;
      const [top, left, bottom, right] = [cut(cropTop), cut(cropLeft), cut(cropBottom), cut(cropRight)];
      const [x, y] = [Math.min(left, image.width - 1), Math.min(top, image.height - 1)];
      const [width, height] = [Math.max(1, image.width - right - x), Math.max(1, image.height - bottom - y)];
      return cropped(image, { x, y, width, height });
    },
  ),
  // DataVec never reads its conversionCode.
  EqualizeHistTransform: transform({}, equalised),
  FlipImageTransform: transform({ flipMode: z._default(z.int(), 0) }, (image, { flipMode }, random) => {
    const mode = random ? random.nextInt(4) - 2 : flipMode;
    if (mode < -1) return image;
    const [x, y] = [mode === 0 ? 0 : image.width - 1, mode > 0 ? 0 : image.height - 1];
    const { start, column, row } = image;
    return { ...image, start: start + x * column + y * row, column: x ? -column : column, row: y ? -row : row };
  }),
  ResizeImageTransform: transform({ newWidth: count, newHeight: count }, (image, { newWidth, newHeight }) =>
    resize(image, canvas(newWidth, newHeight, image)),
  ),
  RotateImageTransform: transform(
    { centerx: amount, centery: amount, angle: amount, scale: amount },
    (image, { centerx, centery, angle, scale }, random) => {
      const y = (image.height >> 1) + upTo(centery, random);
      const x = (image.width >> 1) + upTo(centerx, random);
      return project(image, rotation(x, y, (upTo(angle, random) * Math.PI) / 180, 1 + upTo(scale, random)));
    },
  ),
  ScaleImageTransform: transform({ dx: amount, dy: amount }, (image, { dx, dy }, random) => {
    const height = Math.round(image.height + upTo(dy, random));
    return resize(image, canvas(Math.round(image.width + upTo(dx, random)), height, image));
  }),
  WarpImageTransform: transform(
    { deltas: z.array(z.number()).check(z.minLength(8), z.maxLength(8)) },
    (image, { deltas }, random) => {
      const shifts = deltas.map((delta) => upTo(delta, random));
      return project(image, perspective(image, shifts));
    },
  ),
};
