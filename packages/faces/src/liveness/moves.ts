// Each move watches a head frame by frame, and says how much of it is done, from 0 to 1, or why it failed.
import type { Head } from './head';
import { parallaxFrom, showsDepth } from './parallax';
import type { LivenessFailure } from './types';

export type Move = (head: Head) => number | LivenessFailure;

/** Towards the image's left, neither, or its right. */
export type Side = -1 | 0 | 1;

// Angles are the mesh's degrees, which are fewer than the head's own.
const FRONTAL = 15;
/** Someone who looks at a screen beside the camera may start this far round. */
export const ASIDE = 25;
const STEADY = 6;
/** Someone between a screen and the camera may be about to look at the other, so their rest is this much longer. */
const REACTION_MS = 700;
/** The least turn that counts, towards the side that was asked for or the other. */
export const TURN = 9;
/** A head that shows no depth in a smaller turn gets a second chance from here. */
const FULL_TURN = 18;
/** This far from the camera the nose hides a cheek, and soon the mesh is lost. */
const FAR = 27;
/** A smaller turn must be seen under way, with no more than this part of it in one step. Swapped photos are not. */
const MAX_STEP = 0.7;
/** Of the frames that are measured, this many and at least half must show depth, so that a lucky one is no use. */
const FRAMES_WITH_DEPTH = 3;
const MAX_WITHOUT_DEPTH = 7;
/** Frames that are closer in time say the same, and measuring one takes the caller's thread. */
const MEASURE_EVERY_MS = 150;
/** Glasses and narrow eyes look part shut, so a blink is measured from the person's own open eyes. */
const [SHUT_BY, OPENED_BY] = [0.25, 0.2];

/** A challenge's side, and the angle that it started from. */
export interface Course {
  side: Side;
  from: number;
}

/** How far a head may turn before its depth is hard to see. */
export const farTurn = ({ side, from }: Course): number => Math.max(FULL_TURN, FAR - side * from);

/** Keeping still for `ms`, where the `last` challenge started or facing the camera. */
export function rest(ms: number, last?: Course): Move {
  let since: Head | undefined;
  return (head) => {
    const { side, from } = last ?? { side: 0, from: head.turn };
    const [away, moved] = [Math.abs(head.turn), Math.abs(head.turn - from)];
    if (moved > ASIDE && away > FRONTAL && Math.sign(head.turn - from) !== side) return 'wrong-move';
    // A head that stayed turned would seem to turn again on its way back.
    const isBack = side * (head.turn - from) < STEADY;
    if (!(isBack || side * head.turn < STEADY) || Math.min(away, moved) > FRONTAL || away > ASIDE + STEADY) {
      since = undefined;
      return 0;
    }
    if (!since || Math.abs(head.turn - since.turn) > STEADY) since = head;
    const mayMoveOn = !isBack || away > FRONTAL;
    return head.time - since.time >= ms + (mayMoveOn ? REACTION_MS : 0) ? 1 : 0;
  };
}

export function turn(start: Head, side: Side): Move {
  // Depth is faint in a small turn, and partly hidden in a far one. So the frames of either range may show it.
  const ranges = [
    { least: TURN, most: farTurn({ side, from: start.turn }), shown: 0, missed: 0 },
    { least: FULL_TURN, most: Number.POSITIVE_INFINITY, shown: 0, missed: 0 },
  ];
  let [before, furthest, longestStep, measuredAt] = [0, 0, 0, start.time];
  let measure: ReturnType<typeof parallaxFrom> | undefined;
  return (head) => {
    const angle = side * (head.turn - start.turn);
    // A head that is called back may go to the camera, though it started beside it.
    if (angle <= -TURN && (furthest < TURN || side * head.turn <= -TURN)) return 'wrong-move';
    [before, furthest, longestStep] = [angle, Math.max(furthest, angle), Math.max(longestStep, angle - before)];
    const open = ranges.filter(
      ({ least, most, missed }) => angle >= least && angle < most && missed <= MAX_WITHOUT_DEPTH,
    );
    const counts = furthest >= FULL_TURN || longestStep <= MAX_STEP * angle;
    if (counts && open.length > 0 && head.time - measuredAt >= MEASURE_EVERY_MS) {
      measure ??= parallaxFrom(start);
      measuredAt = head.time;
      const verdict = showsDepth(measure(head)) ? 'shown' : 'missed';
      for (const range of open) range[verdict]++;
    }
    if (ranges.some(({ shown, missed }) => shown >= Math.max(FRAMES_WITH_DEPTH, missed))) return 1;
    if (ranges.every(({ missed }) => missed > MAX_WITHOUT_DEPTH)) return 'no-depth';
    return 0.9 * Math.min(1, furthest / FULL_TURN);
  };
}

/** Both eyes shut and open again. One frame of shut eyes is all that a slow stream may catch. */
export function blink(start: Head): Move {
  let [open, peak] = [start.shut, 0];
  return (head) => {
    if (Math.abs(head.turn - start.turn) >= FULL_TURN) return 'wrong-move';
    if (head.shut <= peak - OPENED_BY) return 1;
    open = Math.min(open, head.shut);
    if (head.shut >= open + SHUT_BY) peak = Math.max(peak, head.shut);
    return peak > 0 ? 0.5 : 0;
  };
}
