import { centreOf } from '@inferloom/vision/boxes/box';
import type { FoundFace } from '../face';
import { faceSize, turnOf } from '../view';
import { type Look, likeness } from './look';
import { pairUp } from './pair-up';

/** A face that the detector misses for longer has to be recognised again. */
const MOST_MISSED = 3;
/** In face widths, from where its motion would have taken it. */
const REACH = 1.5;
const MOST_GROWTH = 1.6;
/** docs/reference/accuracy.md has the measurements behind this. */
const SAME_LOOK = 0.8;

/** A name needs several views that agree, and views a frame apart would say the same thing twice. */
export const VIEWS_AT_A_TIME = 3;
const FRAMES_BETWEEN_VIEWS = 2;
const FRAMES_BETWEEN_DRIFTS = 10;
const BETTER_BY = 1.25;
/** Light and expression change too, and the score of a view does not see that. */
const FRAMES_UNTIL_STALE = 150;
/** Past this size, and this sharpness, an embedder sees no more detail. */
const [FULL_SIZE, FULL_SHARPNESS] = [112, 0.6];

export interface Sighting extends FoundFace {
  look: Look;
  sharpness: number;
}

interface Segment {
  number: number;
  last: Sighting;
  frame: number;
  /** Pixels a frame. */
  velocity: { x: number; y: number };
  bestView: number;
  viewsOwed: number;
  viewedAt: number;
  viewedLook: Look;
}

/** How much an embedder can make of a face. */
function viewOf({ box, score, landmarks, sharpness }: Sighting): number {
  return (
    score *
    Math.min(1, faceSize(box) / FULL_SIZE) *
    (1 - turnOf(landmarks)) *
    Math.min(1, sharpness / FULL_SHARPNESS) ** 2
  );
}

/**
 * Follows faces from frame to frame for as long as there is no doubt. A segment is such a run of
 * sightings. A gap or a sudden change of look ends it, and only embeddings can join it to another.
 */
export class Segmenter {
  #segments: Segment[] = [];
  #count = 0;

  /** For each sighting: its segment, and whether it is due to be embedded. */
  update(sightings: Sighting[], frame: number, canEmbed: boolean): { segment: number; due: boolean }[] {
    this.#segments = this.#segments.filter((segment) => frame - segment.frame <= MOST_MISSED + 1);
    const pairs = pairUp(sightings, this.#segments, (sighting, segment) => fit(sighting, segment, frame));
    return sightings.map((sighting) => {
      const segment = pairs.get(sighting) ?? this.#begin(sighting, frame);
      extend(segment, sighting, frame);
      return { segment: segment.number, due: canEmbed && isDue(segment, sighting, frame) };
    });
  }

  #begin(last: Sighting, frame: number): Segment {
    const views = { bestView: viewOf(last), viewsOwed: VIEWS_AT_A_TIME, viewedAt: -Infinity, viewedLook: last.look };
    const segment = { number: ++this.#count, last, frame, velocity: { x: 0, y: 0 }, ...views };
    this.#segments.push(segment);
    return segment;
  }
}

function fit({ box, look }: Sighting, { last, velocity, frame: seenAt }: Segment, frame: number): number | undefined {
  const [here, before] = [centreOf(box), centreOf(last.box)];
  const [size, sizeBefore, frames] = [
    Math.sqrt(box.width * box.height),
    Math.sqrt(last.box.width * last.box.height),
    frame - seenAt,
  ];
  const distance = Math.hypot(here.x - before.x - velocity.x * frames, here.y - before.y - velocity.y * frames) / size;
  if (distance > REACH || Math.max(size / sizeBefore, sizeBefore / size) > MOST_GROWTH) return undefined;
  const alike = likeness(look, last.look);
  // Both terms run from 0 to 1 over what is allowed.
  return alike < SAME_LOOK ? undefined : (alike - SAME_LOOK) / (1 - SAME_LOOK) + (1 - distance / REACH);
}

function extend(segment: Segment, sighting: Sighting, frame: number): void {
  const [here, before, frames] = [
    centreOf(sighting.box),
    centreOf(segment.last.box),
    Math.max(1, frame - segment.frame),
  ];
  const { x, y } = segment.velocity;
  segment.velocity = { x: (x + (here.x - before.x) / frames) / 2, y: (y + (here.y - before.y) / frames) / 2 };
  segment.last = sighting;
  segment.frame = frame;
}

function isDue(segment: Segment, sighting: Sighting, frame: number): boolean {
  const [view, waited] = [viewOf(sighting), frame - segment.viewedAt];
  // A look can drift, a frame at a time, all the way to someone else's.
  const hasDrifted = waited >= FRAMES_BETWEEN_DRIFTS && likeness(sighting.look, segment.viewedLook) < SAME_LOOK;
  if (view > segment.bestView * BETTER_BY || hasDrifted || waited >= FRAMES_UNTIL_STALE)
    segment.viewsOwed ||= VIEWS_AT_A_TIME;
  if (segment.viewsOwed === 0 || waited < FRAMES_BETWEEN_VIEWS) return false;
  segment.viewsOwed--;
  segment.viewedAt = frame;
  segment.viewedLook = sighting.look;
  segment.bestView = Math.max(segment.bestView, view);
  return true;
}
