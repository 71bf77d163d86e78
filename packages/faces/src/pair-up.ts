import { failure } from '@inferloom/core/errors';
import type { Point } from '@inferloom/vision/pixels/warp';

/** The landmarks that have a place in a template, and those places. */
export function pairUp(landmarks: Point[], template: Point[]): [Point[], Point[]] {
  if (landmarks.length === 5) return [landmarks, template];
  if (landmarks.length !== 6) {
    throw failure(
      'invalid-input',
      `A face has ${landmarks.length} landmarks.`,
      "Give YuNet's five, or BlazeFace's six.",
    );
  }
  // BlazeFace marks the middle of the mouth, and its ears have no place in a template.
  const [left, right] = template.slice(3) as [Point, Point];
  return [landmarks.slice(0, 4), [...template.slice(0, 3), { x: (left.x + right.x) / 2, y: (left.y + right.y) / 2 }]];
}
