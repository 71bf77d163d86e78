import type { ValueOf } from '@inferloom/core';
import { BOX, centreOf } from '@inferloom/vision/boxes/box';
import { type Affine, applyAffine, type Point } from '@inferloom/vision/pixels/warp';

export const LANDMARKS = [{ x: 'number', y: 'number' }] as const;
export const FOUND_FACE = { box: BOX, score: 'number', landmarks: LANDMARKS } as const;
export const QUALITY = { flags: 'string[]', size: 'number', sharpness: 'number', turn: 'number' } as const;

/**
 * A face in the pixels of the upright image; its box may reach past the edge. Landmarks start with
 * the eye on the image's left, the other eye and the nose tip. YuNet adds the two corners of the
 * mouth; BlazeFace adds the middle of the mouth and the two ears.
 */
export type FoundFace = ValueOf<typeof FOUND_FACE>;

/** Under this score, a face that YuNet has looked at twice is often a dog's, a cat's or nobody's. */
export const DOUBTFUL_BELOW = 0.75;

/** The same face in another image, which this one is a turned, scaled or mirrored part of. */
export function moveFace({ box, score, landmarks }: FoundFace, toImage: Affine): FoundFace {
  const [a, b, , d, e] = toImage;
  const { x, y } = applyAffine(toImage, centreOf(box));
  // A head is an oval, so its box does not grow when it tilts.
  const [width, height] = [Math.hypot(a * box.width, b * box.height), Math.hypot(d * box.width, e * box.height)];
  const points = landmarks.map((point) => applyAffine(toImage, point));
  const isMirrored = a * e < b * d;
  return {
    box: { x: x - width / 2, y: y - height / 2, width, height },
    score,
    landmarks: isMirrored ? [1, 0, 2, 4, 3].map((index) => points[index] as Point) : points,
  };
}

export function scaleFace({ box, score, landmarks }: FoundFace, scale: number): FoundFace {
  return {
    box: { x: box.x * scale, y: box.y * scale, width: box.width * scale, height: box.height * scale },
    score,
    landmarks: landmarks.map(({ x, y }) => ({ x: x * scale, y: y * scale })),
  };
}
