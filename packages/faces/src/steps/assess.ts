import { defineStep, fraction, optional, options, withDefault } from '@inferloom/core';
import { BOX } from '@inferloom/vision/boxes/box';
import { measureSharpness } from '@inferloom/vision/pixels/sharpness';
import * as z from 'zod/mini';
import { DOUBTFUL_BELOW, LANDMARKS, QUALITY } from '../face';
import { faceSize, turnOf } from '../view';
import { measureVisibility } from '../visibility';

export type QualityFlag = 'tiny' | 'blurred' | 'turned' | 'dark' | 'covered' | 'doubtful';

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

/** BlazeFace gets no second look, and gives most sideways faces less than this. */
const BLAZEFACE_DOUBTFUL = 0.8;

// docs/reference/accuracy.md has the measurements behind the defaults.
export const assess = defineStep({
  name: 'faces.assess',
  description:
    "Measures the size, sharpness and turn of a face, and flags one that is too poor to enrol: tiny, blurred, turned, dark, covered, or so low in the detector's `score` that it may be no person.",
  options: options({
    minSize: withDefault('A face whose box has a shorter side, in pixels, is "tiny".', notNegative, 32),
    minSharpness: withDefault('A face whose aligned crop has less detail is "blurred".', notNegative, 0.38),
    maxTurn: withDefault('A face that looks further aside is "turned". 0 is frontal, and 1 in profile.', fraction, 0.5),
    minBrightness: withDefault(
      'A face whose brightest tenth has less luma, from 0 to 255, is "dark".',
      notNegative,
      40,
    ),
    minScore: optional(
      `A face that scores less is "doubtful". By default ${DOUBTFUL_BELOW}, and ${BLAZEFACE_DOUBTFUL} with BlazeFace's six landmarks.`,
      fraction,
    ),
  }),
  images: { gpu: true },
  inputs: { image: 'image', box: BOX, landmarks: LANDMARKS, 'score?': 'number' },
  outputs: { quality: QUALITY },
  async run({ image, box, landmarks, score }, { options: limits }) {
    const [sharpness, { brightness, isCovered }] = await Promise.all([
      measureSharpness(image),
      measureVisibility(image),
    ]);
    const quality: Quality = { flags: [], size: faceSize(box), sharpness, turn: turnOf(landmarks) };
    const { flags } = quality;
    if (quality.size < limits.minSize) flags.push('tiny');
    if (sharpness < limits.minSharpness) flags.push('blurred');
    if (quality.turn > limits.maxTurn) flags.push('turned');
    if (brightness < limits.minBrightness) flags.push('dark');
    // Each of those hides the eyes or the mouth too.
    if (isCovered && flags.length === 0) flags.push('covered');
    const { minScore = landmarks.length === 6 ? BLAZEFACE_DOUBTFUL : DOUBTFUL_BELOW } = limits;
    if ((score ?? 1) < minScore) flags.push('doubtful');
    return { quality };
  },
});
