// OpenCV's colour conversions on floats from 0 to 255, which is what Konduit passes to DataVec.
import {
  fromHls,
  fromHsv,
  fromXyz,
  fromYCrCb,
  fromYuv,
  toHls,
  toHsv,
  toXyz,
  toYCrCb,
  toYuv,
} from '@inferloom/vision/raster/colour';
import { greyAsColour, type Raster, reversed, toGrey } from '@inferloom/vision/raster/raster';
import * as z from 'zod/mini';

type Convert = (image: Raster) => Raster;
type Conversions = Record<number, [channels: number, convert: Convert]>;

const withoutAlpha: Convert = (image) => ({ ...image, channels: 3 });

/** Each code for BGR is followed by the same for RGB. */
const bothWays = (toCode: number, to: Convert, fromCode: number, from: Convert): Conversions => ({
  [toCode]: [3, to],
  [toCode + 1]: [3, (image) => to(reversed(image))],
  [fromCode]: [3, from],
  [fromCode + 1]: [3, (image) => reversed(from(image))],
});

/** By OpenCV's codes, each with the channels that it takes. */
export const CONVERSIONS: Conversions = {
  1: [4, withoutAlpha],
  3: [4, (image) => reversed(withoutAlpha(image))],
  4: [3, reversed],
  6: [3, toGrey],
  7: [3, (image) => toGrey(reversed(image))],
  8: [1, greyAsColour],
  10: [4, toGrey],
  11: [4, (image) => toGrey(reversed(withoutAlpha(image)))],
  ...bothWays(32, toXyz, 34, fromXyz),
  ...bothWays(36, toYCrCb, 38, fromYCrCb),
  ...bothWays(40, toHsv, 54, fromHsv),
  ...bothWays(52, toHls, 60, fromHls),
  // The "FULL" codes differ from those only on bytes.
  ...bothWays(66, toHsv, 70, fromHsv),
  ...bothWays(68, toHls, 72, fromHls),
  ...bothWays(82, toYuv, 84, fromYuv),
};

/** Lab and Luv. */
const FROM_FRACTIONS = [44, 45, 50, 51, 56, 57, 58, 59];
const CODES = `The codes are ${Object.keys(CONVERSIONS).join(', ')}: BGR and RGB to and from grey, XYZ, YCrCb, HSV, HLS and YUV.`;

export const conversionCode = z.int().check(
  z.refine((code) => code in CONVERSIONS, {
    error: ({ input }) =>
      FROM_FRACTIONS.includes(input as number)
        ? `This conversion needs pixels from 0 to 1, and Konduit passes 0 to 255, so its result had no meaning.\n${CODES}`
        : `This conversion is not supported.\n${CODES}`,
  }),
);
