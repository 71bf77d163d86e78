import type { Box } from '@inferloom/vision/pixels/image';
import type { Point } from '@inferloom/vision/pixels/warp';

/** The shorter side of a face's box, in pixels. */
export function faceSize({ width, height }: Box): number {
  return Math.min(width, height);
}

/**
 * How far a face is turned aside, from 0 (frontal) to 1: the distance of the nose tip from the line
 * through the middles of the eyes and the mouth, over that line's length. A tilt does not change it.
 * Takes YuNet's five landmarks or BlazeFace's six.
 */
export function turnOf(landmarks: readonly Point[]): number {
  const [leftEye, rightEye, nose, mouthStart, fifth] = landmarks;
  if (!leftEye || !rightEye || !nose || !mouthStart || !fifth) return 1;
  const eyes = middle(leftEye, rightEye);
  const mouth = landmarks.length === 5 ? middle(mouthStart, fifth) : mouthStart;
  const [x, y] = [mouth.x - eyes.x, mouth.y - eyes.y];
  const turn = Math.abs(x * (nose.y - eyes.y) - y * (nose.x - eyes.x)) / (x * x + y * y);
  return Number.isNaN(turn) ? 1 : Math.min(turn, 1);
}

const middle = (a: Point, b: Point): Point => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
