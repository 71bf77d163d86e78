// Each move watches a head frame by frame, and says how much of it is done, from 0 to 1, or why it failed.
import type { Head } from './head';
import { parallaxFrom, showsDepth } from './parallax';
import type { LivenessFailure } from './types';

export type Move = (head: Head) => number | LivenessFailure;

/** Towards the image's left, neither, or its right. */
export type Side = -1 | 0 | 1;

// Angles are in degrees.
export const FRONTAL = 15;
const ASIDE = 25;
const STEADY = 6;
const TURN = 18;
/** Of the frames that are measured, this many and at least half must show depth, so that a lucky one is no use. */
const FRAMES_WITH_DEPTH = 2;
/** Frames that are closer in time say the same, and measuring one takes the caller's thread. */
const MEASURE_EVERY_MS = 150;
/** A slow turn may show its depth only as it gets further. */
const MAX_WITHOUT_DEPTH = 7;
/** Glasses and narrow eyes look part shut, so a blink is measured from the person's own open eyes. */
const [SHUT_BY, OPENED_BY] = [0.25, 0.2];

/** Facing the camera and keeping still for `ms`. The head may still be turned to the sides in `allowed`. */
export function rest(ms: number, allowed: Side[]): Move {
  let since: Head | undefined;
  return (head) => {
    const away = Math.abs(head.turn);
    if (away > FRONTAL) {
      since = undefined;
      return away > ASIDE && !allowed.includes(Math.sign(head.turn) as Side) ? 'wrong-move' : 0;
    }
    if (!since || Math.abs(head.turn - since.turn) > STEADY) since = head;
    return head.time - since.time >= ms ? 1 : 0;
  };
}

export function turn(start: Head, side: Side): Move {
  const verdicts: { time: number; hasDepth: boolean }[] = [];
  let measure: ReturnType<typeof parallaxFrom> | undefined;
  return (head) => {
    const { time } = head;
    const angle = side * (head.turn - start.turn);
    if (angle <= -TURN) return 'wrong-move';
    if (angle >= TURN && verdicts.every((each) => time - each.time >= MEASURE_EVERY_MS)) {
      measure ??= parallaxFrom(start);
      verdicts.push({ time, hasDepth: showsDepth(measure(head)) });
    }
    const withDepth = verdicts.filter(({ hasDepth }) => hasDepth).length;
    if (withDepth >= Math.max(FRAMES_WITH_DEPTH, verdicts.length / 2)) return 1;
    if (verdicts.length - withDepth > MAX_WITHOUT_DEPTH) return 'no-depth';
    return 0.9 * Math.max(0, Math.min(1, angle / TURN));
  };
}

/** Both eyes shut and open again. One frame of shut eyes is all that a slow stream may catch. */
export function blink(start: Head): Move {
  let [open, peak] = [start.shut, 0];
  return (head) => {
    if (Math.abs(head.turn - start.turn) >= TURN) return 'wrong-move';
    if (head.shut <= peak - OPENED_BY) return 1;
    open = Math.min(open, head.shut);
    if (head.shut >= open + SHUT_BY) peak = Math.max(peak, head.shut);
    return peak > 0 ? 0.5 : 0;
  };
}
