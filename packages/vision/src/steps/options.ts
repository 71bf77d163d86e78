import { choice, count, optional } from '@inferloom/core';
import * as z from 'zod/mini';

export const sizeSchema = z.union([count, z.array(count).check(z.minLength(2), z.maxLength(2))]);

export function toSize(size: number | number[]): [width: number, height: number] {
  return typeof size === 'number' ? [size, size] : (size as [number, number]);
}

const perChannel = <Schema extends z.ZodMiniNumber>(number: Schema) => z.union([number, z.array(number)]);

export const fitOptions = {
  resize: optional(
    '`stretch` (the default), `contain` (pad to keep the shape) or `cover` (crop the centre).',
    choice('stretch', 'contain', 'cover'),
  ),
  filter: optional(
    "`bilinear` (the default; OpenCV's), `triangle` and `bicubic` (Pillow's, antialiased) or `nearest`.",
    choice('bilinear', 'triangle', 'bicubic', 'nearest'),
  ),
  align: optional('For `contain`: `centre` (the default) or the top left `corner`.', choice('centre', 'corner')),
  pad: optional('For `contain`: the grey level of the padding, 0 by default.', z.int().check(z.gte(0), z.lte(255))),
  cropFraction: optional(
    'For `cover`: the share that the crop keeps, 1 by default.',
    z.number().check(z.gt(0), z.lte(1)),
  ),
};

export const colourOptions = {
  colour: optional('The order of the channels, `rgb` by default.', choice('rgb', 'bgr', 'grey')),
  mean: optional('Subtracted from pixels of 0 to 255: one number, or one a channel.', perChannel(z.number())),
  scale: optional(
    'Then divides them: 255 gives 0 to 1. One number, or one a channel.',
    perChannel(z.number().check(z.gt(0))),
  ),
};
