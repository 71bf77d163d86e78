import { defineStep, fraction, options, withDefault } from '@inferloom/core';
import { BOX } from '@inferloom/vision/boxes/box';
import { measureSharpness } from '@inferloom/vision/pixels/sharpness';
import * as z from 'zod/mini';
import { LANDMARKS, QUALITY } from '../face';
import { faceSize, turnOf } from '../view';

export type QualityFlag = 'tiny' | 'blurred' | 'turned';

export interface Quality {
  /** Empty for a face that is good enough to enrol. */
  flags: QualityFlag[];
  /** The shorter side of the box, in pixels. */
  size: number;
  /** Fine detail in the aligned crop, from 0 to about 1. */
  sharpness: number;
  /** From 0 (frontal) to 1 (in profile). */
  turn: number;
}

const notNegative = z.number().check(z.gte(0));

// docs/gallery.md has the measurements behind the defaults.
export const assess = defineStep({
  name: 'faces.assess',
  description: 'Measures the size, sharpness and turn of a face, and flags one that is too poor to enrol.',
  options: options({
    minSize: withDefault('A face whose box has a shorter side, in pixels, is "tiny".', notNegative, 32),
    minSharpness: withDefault('A face whose aligned crop has less detail is "blurred".', notNegative, 0.38),
    maxTurn: withDefault('A face that looks further aside is "turned". 0 is frontal, and 1 in profile.', fraction, 0.5),
  }),
  gpu: true,
  inputs: { image: 'image', box: BOX, landmarks: LANDMARKS },
  outputs: { quality: QUALITY },
  async run({ image, box, landmarks }, { options: { minSize, minSharpness, maxTurn } }) {
    const quality: Quality = {
      flags: [],
      size: faceSize(box),
      sharpness: await measureSharpness(image),
      turn: turnOf(landmarks),
    };
    if (quality.size < minSize) quality.flags.push('tiny');
    if (quality.sharpness < minSharpness) quality.flags.push('blurred');
    if (quality.turn > maxTurn) quality.flags.push('turned');
    return { quality };
  },
});
