// A detector misses a face for a few frames when it turns, moves fast or is partly covered. Hiding must go on meanwhile.
import { centreOf, hasArea, overlap, widenBox } from '../boxes/box';
import { matchGreedily } from '../boxes/match-greedily';
import type { Box } from '../pixels/image';
import type { Point } from '../pixels/warp';
import type { Boxed } from './find';

/** `time` is in seconds. */
interface Moment {
  frame: number;
  time: number;
}

/** The boxes to hide in one frame. */
export interface Covered extends Moment {
  boxes: Box[];
}

interface Track extends Moment, Pick<Boxed, 'box' | 'id'> {
  /** Pixels a second. */
  velocity: Point;
}

/** Whichever is longer, so that a time-lapse is covered too. */
type Span = [seconds: number, frames: number];

/** A box is hidden for this long after it was last seen, and before it is first seen. */
const HOLD: Span = [0.5, 2];
/** The way between two sightings that are this close is hidden too. */
export const BRIDGE: Span = [1, 4];
/** In the box's own sizes: how far apart those two may be, and how much a held box grows a second on each side. */
const [REACH, GROWTH] = [4, 0.5];
const SAME_PLACE = 0.3;

export const isWithin = (from: Moment, to: Moment, [seconds, frames]: Span): boolean =>
  to.time - from.time <= seconds + 1e-6 || to.frame - from.frame <= frames;

const hasSameId = (a: Boxed, b: Boxed): boolean => typeof a.id === 'number' && a.id === b.id;

function isInReach({ box: a }: Boxed, { box: b }: Boxed): boolean {
  const [from, to] = [centreOf(a), centreOf(b)];
  return Math.hypot(to.x - from.x, to.y - from.y) <= REACH * Math.max(a.width, a.height, b.width, b.height);
}

function between(a: Box, b: Box, share: number): Box {
  const mix = (key: keyof Box): number => a[key] + (b[key] - a[key]) * share;
  return { x: mix('x'), y: mix('y'), width: mix('width'), height: mix('height') };
}

/** Covers both staying put and moving on as before. */
function heldBox({ box, velocity, time }: Track, moment: Moment): Box {
  const seconds = Math.min(HOLD[0], Math.abs(moment.time - time));
  const [across, down] = [velocity.x * seconds, velocity.y * seconds];
  const [x, y] = [box.x + Math.min(0, across), box.y + Math.min(0, down)];
  return widenBox({ x, y, width: box.width + Math.abs(across), height: box.height + Math.abs(down) }, GROWTH * seconds);
}

function velocityOf(before: Track | undefined, box: Box, time: number): Point {
  if (!before || time <= before.time) return { x: 0, y: 0 };
  const [from, to] = [centreOf(before.box), centreOf(box)];
  const smooth = (axis: keyof Point): number =>
    (before.velocity[axis] + (to[axis] - from[axis]) / (time - before.time)) / 2;
  return { x: smooth('x'), y: smooth('y') };
}

/** Follows boxes by their ids, or else by their overlap. */
export class GapCover {
  #tracks: Track[] = [];
  #frame = 0;

  /** Takes the next frame's items. It also adds boxes to `earlier`, the frames that can still be changed. */
  next(found: readonly Boxed[], time: number, earlier: readonly Covered[] = []): Covered {
    const now = { frame: this.#frame++, time };
    const items = found.filter(({ box }) => hasArea(box));
    const tracks = this.#tracks.filter((track) => isWithin(track, now, BRIDGE));
    const pairs = matchGreedily(items, tracks, (item, track) => {
      const shared = overlap(item.box, track.box);
      return hasSameId(item, track) ? 2 : shared >= SAME_PLACE ? shared : undefined;
    });
    const continued = new Set(pairs.values());
    const missed = tracks.filter((track) => !continued.has(track));
    const seen = items.map((item): Track => {
      const before = pairs.get(item);
      const track = { ...now, box: item.box, id: item.id, velocity: velocityOf(before, item.box, time) };
      // A new box may be any of those that went missing nearby.
      for (const start of before ? [before] : missed.filter((each) => isInReach(each, item))) {
        for (const { frame, boxes } of earlier.filter((each) => each.frame > start.frame))
          boxes.push(between(start.box, item.box, (frame - start.frame) / (now.frame - start.frame)));
      }
      if (!before) for (const each of earlier) if (isWithin(each, now, HOLD)) each.boxes.push(heldBox(track, each));
      return track;
    });
    this.#tracks = [...seen, ...missed];
    const held = missed.filter((track) => isWithin(track, now, HOLD)).map((track) => heldBox(track, now));
    return { ...now, boxes: [...items.map(({ box }) => box), ...held] };
  }
}
