import { centreOf, meanSide } from '../boxes/box';
import type { Box } from '../pixels/image';
import type { Point } from '../pixels/warp';

/** Where something was last seen, and how it was moving. */
export interface Motion {
  box: Box;
  frame: number;
  /** Pixels a frame. */
  velocity: Point;
}

export const startMotion = (box: Box, frame: number): Motion => ({ box, frame, velocity: { x: 0, y: 0 } });

/** Where its motion would have taken it by this frame. */
export function predictBox({ box, frame: seenAt, velocity }: Motion, frame: number): Box {
  return { ...box, x: box.x + velocity.x * (frame - seenAt), y: box.y + velocity.y * (frame - seenAt) };
}

/** The new velocity is averaged with the old, since a detector's boxes jitter. */
export function extendMotion(
  { box: last, frame: seenAt, velocity: { x, y } }: Motion,
  box: Box,
  frame: number,
): Motion {
  const [here, before] = [centreOf(box), centreOf(last)];
  const frames = Math.max(1, frame - seenAt);
  return {
    box,
    frame,
    velocity: { x: (x + (here.x - before.x) / frames) / 2, y: (y + (here.y - before.y) / frames) / 2 },
  };
}

/** In box sizes, from where its motion would have taken it. */
const REACH = 1.5;

/** From 1, for a box just where the motion predicts, down to 0. `undefined` if it is out of reach, or has changed too much in size. */
export function closeness(box: Box, motion: Motion, frame: number, maxGrowth: number): number | undefined {
  const [here, expected] = [centreOf(box), centreOf(predictBox(motion, frame))];
  const [size, sizeBefore] = [meanSide(box), meanSide(motion.box)];
  const distance = Math.hypot(here.x - expected.x, here.y - expected.y) / size;
  return distance > REACH || Math.max(size / sizeBefore, sizeBefore / size) > maxGrowth
    ? undefined
    : 1 - distance / REACH;
}
