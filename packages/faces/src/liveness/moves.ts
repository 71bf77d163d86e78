// Each move watches a head frame by frame, and says how much of it is done, from 0 to 1, or why it failed.
import type { Head } from './head';
import { parallaxFrom, showsDepth } from './parallax';
import type { LivenessFailure } from './types';

export type Move = (head: Head) => number | LivenessFailure;

/** Towards the image's left, neither, or its right. */
export type Side = -1 | 0 | 1;

// Angles are the mesh's degrees, which are fewer than the head's own.
export const FRONTAL = 15;
const ASIDE = 25;
const STEADY = 6;
/** The least turn that counts, towards the side that was asked for or the other. */
const TURN = 9;
/** A head that shows no depth in a smaller turn gets a second chance from here. */
const FULL_TURN = 18;
/** A smaller turn must be seen under way, with no more than this part of it in one step. Swapped photos are not. */
const MAX_STEP = 0.7;
/** Of the frames that are measured, this many and at least half must show depth, so that a lucky one is no use. */
const FRAMES_WITH_DEPTH = 3;
const MAX_WITHOUT_DEPTH = 7;
/** Frames that are closer in time say the same, and measuring one takes the caller's thread. */
const MEASURE_EVERY_MS = 150;
/** Glasses and narrow eyes look part shut, so a blink is measured from the person's own open eyes. */
const [SHUT_BY, OPENED_BY] = [0.25, 0.2];

/** The challenge before a rest: its side, and the angle that it started from. */
export interface LastMove {
  side: Side;
  from: number;
}

/** Facing the camera and keeping still for `ms`. A head that stayed turned would seem to turn again on its way back. */
export function rest(ms: number, last?: LastMove): Move {
  let since: Head | undefined;
  return (head) => {
    const away = Math.abs(head.turn);
    if (last && away > ASIDE && Math.sign(head.turn) !== last.side) return 'wrong-move';
    const isBack = !last || last.side * head.turn < Math.max(0, last.side * last.from) + STEADY;
    if (away > FRONTAL || !isBack) {
      since = undefined;
      return 0;
    }
    if (!since || Math.abs(head.turn - since.turn) > STEADY) since = head;
    return head.time - since.time >= ms ? 1 : 0;
  };
}

export function turn(start: Head, side: Side): Move {
  const [small, full] = [
    { shown: 0, missed: 0 },
    { shown: 0, missed: 0 },
  ];
  let [before, longestStep, measuredAt] = [0, 0, start.time];
  let measure: ReturnType<typeof parallaxFrom> | undefined;
  return (head) => {
    const angle = side * (head.turn - start.turn);
    if (angle <= -TURN) return 'wrong-move';
    [before, longestStep] = [angle, Math.max(longestStep, angle - before)];
    const frames = angle >= FULL_TURN ? full : small;
    const counts = frames === full || (angle >= TURN && longestStep <= MAX_STEP * angle);
    if (counts && frames.missed <= MAX_WITHOUT_DEPTH && head.time - measuredAt >= MEASURE_EVERY_MS) {
      measure ??= parallaxFrom(start);
      measuredAt = head.time;
      frames[showsDepth(measure(head)) ? 'shown' : 'missed']++;
    }
    if (frames.shown >= Math.max(FRAMES_WITH_DEPTH, frames.missed)) return 1;
    if (full.missed > MAX_WITHOUT_DEPTH) return 'no-depth';
    return 0.9 * Math.max(0, Math.min(1, angle / FULL_TURN));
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
