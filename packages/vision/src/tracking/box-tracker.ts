import { overlap } from '../boxes/box';
import { matchGreedily } from '../boxes/match-greedily';
import type { Box } from '../pixels/image';
import { closeness, extendMotion, type Motion, predictBox, startMotion } from './motion';

/** A box that is partly hidden, or at the edge, changes quickly in size. */
const MAX_GROWTH = 2;
/** A detector may waver between two classes, such as car and truck, but it then draws nearly the same box. */
const SAME_BOX = 0.6;
/** After a gap, being near is not enough: that may be something new. */
const RETURN_OVERLAP = 0.1;

interface Seen {
  box: Box;
  class?: number;
  label?: string;
}

interface Track {
  id: number;
  last: Seen;
  motion: Motion;
}

/** Follows boxes from frame to frame by their motion, size and class. */
export class BoxTracker {
  readonly #maxMissed: number;
  #tracks: Track[] = [];
  #nextId: number;

  constructor(firstId: number, maxMissed: number) {
    this.#nextId = firstId;
    this.#maxMissed = maxMissed;
  }

  /** The id of each box. */
  update(detections: readonly Seen[], frame: number): number[] {
    this.#tracks = this.#tracks.filter(({ motion }) => frame - motion.frame <= this.#maxMissed + 1);
    const pairs = matchGreedily([...detections.entries()], this.#tracks, ([, seen], track) => fit(seen, track, frame));
    const matched = new Map([...pairs].map(([[index], track]) => [index, track]));
    return detections.map((seen, index) => {
      const track = matched.get(index) ?? this.#begin(seen, frame);
      track.last = seen;
      track.motion = extendMotion(track.motion, seen.box, frame);
      return track.id;
    });
  }

  #begin(last: Seen, frame: number): Track {
    const track = { id: this.#nextId++, last, motion: startMotion(last.box, frame) };
    this.#tracks.push(track);
    return track;
  }
}

function fit(seen: Seen, { last, motion }: Track, frame: number): number | undefined {
  const near = closeness(seen.box, motion, frame, MAX_GROWTH);
  const onCourse = overlap(seen.box, predictBox(motion, frame));
  // It may have stopped while it was missed.
  const shared = Math.max(onCourse, overlap(seen.box, motion.box) / 2);
  const isSameClass = seen.class === last.class && seen.label === last.label;
  const wasMissed = frame - motion.frame > 1;
  const isPossible = isSameClass ? (wasMissed ? shared >= RETURN_OVERLAP : near !== undefined) : onCourse >= SAME_BOX;
  return isPossible ? (near ?? 0) + shared + (isSameClass ? 1 : 0) - (wasMissed ? 0.25 : 0) : undefined;
}
