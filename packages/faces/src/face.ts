import type { ValueOf } from '@inferloom/core';
import { BOX } from '@inferloom/vision/boxes/box';

export const LANDMARKS = [{ x: 'number', y: 'number' }] as const;
export const FOUND_FACE = { box: BOX, score: 'number', landmarks: LANDMARKS } as const;
export const QUALITY = { flags: 'string[]', size: 'number', sharpness: 'number', turn: 'number' } as const;

/**
 * A face in the pixels of the upright picture; its box may reach past the edge. Landmarks start with
 * the eye on the picture's left, the other eye and the nose tip. YuNet adds the two corners of the
 * mouth; BlazeFace adds the middle of the mouth and the two ears.
 */
export type FoundFace = ValueOf<typeof FOUND_FACE>;

export function scaleFace({ box, score, landmarks }: FoundFace, scale: number): FoundFace {
  return {
    box: { x: box.x * scale, y: box.y * scale, width: box.width * scale, height: box.height * scale },
    score,
    landmarks: landmarks.map(({ x, y }) => ({ x: x * scale, y: y * scale })),
  };
}
