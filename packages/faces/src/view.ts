import { fitSimilarity, type Point } from '@inferloom/vision/pixels/affine';
import type { Box } from '@inferloom/vision/pixels/image';
import { standardFraming } from './framing';

/** The shorter side of a face's box, in pixels. */
export function faceSize({ width, height }: Box): number {
  return Math.min(width, height);
}

/** How far a nose tip stands out from the face, over the distance between the eyes. */
const NOSE_DEPTH = 0.5;

/**
 * A rough yaw as a part of a right angle: 0 is frontal and 1 is in profile. As a head turns, its nose
 * leaves the line from the eyes to the mouth, and its eyes close up. A tilt changes neither.
 * Takes YuNet's five landmarks or BlazeFace's six.
 */
export function turnOf(landmarks: readonly Point[]): number {
  const [leftEye, rightEye, nose, mouthStart, fifth] = landmarks;
  if (!leftEye || !rightEye || !nose || !mouthStart || !fifth) return 1;
  const eyes = middle(leftEye, rightEye);
  const mouth = landmarks.length === 5 ? middle(mouthStart, fifth) : mouthStart;
  const across = (a: Point, b: Point): number =>
    Math.abs((mouth.x - eyes.x) * (b.y - a.y) - (mouth.y - eyes.y) * (b.x - a.x));
  const span = across(leftEye, rightEye) * NOSE_DEPTH;
  return span > 0 ? Math.atan2(across(eyes, nose), span) / (Math.PI / 2) : 1;
}

const middle = (a: Point, b: Point): Point => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });

/** How far a face leans clockwise, in radians from −π to π. Takes YuNet's five landmarks. */
export function rollOf(landmarks: readonly Point[]): number {
  const [cos, , , sin] = fitSimilarity(standardFraming().template, landmarks);
  return Math.atan2(sin, cos);
}
