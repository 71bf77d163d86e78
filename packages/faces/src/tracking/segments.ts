import { dot } from '@inferloom/search/similarity';
import { matchGreedily } from '@inferloom/vision/boxes/match-greedily';
import { closeness, extendMotion, type Motion, startMotion } from '@inferloom/vision/tracking/motion';
import type { FoundFace } from '../face';
import { faceSize, turnOf } from '../view';
import type { Appearance } from './appearance';

/** A face that the detector misses for longer has to be recognised again. */
const MAX_MISSED = 3;
const MAX_GROWTH = 1.6;
/** docs/reference/accuracy.md has the measurements behind this. */
const SAME_APPEARANCE = 0.8;

/** Naming needs several views that agree. They are spaced out, since consecutive frames are nearly identical. */
export const VIEWS_AT_A_TIME = 3;
const FRAMES_BETWEEN_VIEWS = 2;
const FRAMES_BETWEEN_DRIFTS = 10;
const BETTER_BY = 1.25;
/** Views are refreshed this often, since `viewScore` ignores changes of light and expression. */
const FRAMES_UNTIL_STALE = 150;
/** Past this size, and this sharpness, an embedder sees no more detail. */
const [FULL_SIZE, FULL_SHARPNESS] = [112, 0.6];

export interface Detection extends FoundFace {
  appearance: Appearance;
  sharpness: number;
}

interface Segment {
  number: number;
  /** Its first frame. */
  began: number;
  motion: Motion;
  appearance: Appearance;
  bestView: number;
  viewsPending: number;
  viewedAt: number;
  viewedAppearance: Appearance;
}

/** How good a view of the face is for embedding, from 0 to 1. */
function viewScore({ box, score, landmarks, sharpness }: Detection): number {
  return (
    score *
    Math.min(1, faceSize(box) / FULL_SIZE) *
    (1 - turnOf(landmarks)) *
    Math.min(1, sharpness / FULL_SHARPNESS) ** 2
  );
}

/**
 * Follows faces from frame to frame while the match is unambiguous. A segment (a tracklet) is such a run of
 * detections. A gap or a sudden change of appearance ends it, and only embeddings can join it to another.
 */
export class Segmenter {
  #segments: Segment[] = [];
  #count = 0;

  /** For each detection: its segment, and whether it is due to be embedded. */
  update(detections: Detection[], frame: number, canEmbed: boolean): { segment: number; due: boolean }[] {
    this.#segments = this.#segments.filter((segment) => frame - segment.motion.frame <= MAX_MISSED + 1);
    const pairs = matchGreedily(detections, this.#segments, (detection, segment) => fit(detection, segment, frame));
    return detections.map((detection) => {
      const segment = pairs.get(detection) ?? this.#begin(detection, frame);
      if (this.#segments.some((other) => stoodIn(other, segment, detection, frame)))
        segment.viewsPending ||= VIEWS_AT_A_TIME;
      segment.motion = extendMotion(segment.motion, detection.box, frame);
      segment.appearance = detection.appearance;
      return { segment: segment.number, due: canEmbed && isDue(segment, detection, frame) };
    });
  }

  #begin(last: Detection, frame: number): Segment {
    const views = {
      bestView: viewScore(last),
      viewsPending: VIEWS_AT_A_TIME,
      viewedAt: -Infinity,
      viewedAppearance: last.appearance,
    };
    const segment = {
      number: ++this.#count,
      began: frame,
      motion: startMotion(last.box, frame),
      appearance: last.appearance,
      ...views,
    };
    this.#segments.push(segment);
    return segment;
  }
}

function fit({ box, appearance }: Detection, segment: Segment, frame: number): number | undefined {
  const near = closeness(box, segment.motion, frame, MAX_GROWTH);
  const alike = dot(appearance, segment.appearance);
  // Both terms run from 0 to 1 over what is allowed.
  return near === undefined || alike < SAME_APPEARANCE
    ? undefined
    : (alike - SAME_APPEARANCE) / (1 - SAME_APPEARANCE) + near;
}

/** A segment that began in this one's place while it was missed may have taken its id, as in a quick turn and back. */
function stoodIn({ began, motion }: Segment, segment: Segment, { box }: Detection, frame: number): boolean {
  return began > segment.motion.frame && began < frame && closeness(box, motion, frame, Infinity) !== undefined;
}

function isDue(segment: Segment, detection: Detection, frame: number): boolean {
  const [view, waited] = [viewScore(detection), frame - segment.viewedAt];
  // An appearance can drift, a frame at a time, all the way to someone else's.
  const hasDrifted =
    waited >= FRAMES_BETWEEN_DRIFTS && dot(detection.appearance, segment.viewedAppearance) < SAME_APPEARANCE;
  if (view > segment.bestView * BETTER_BY || hasDrifted || waited >= FRAMES_UNTIL_STALE)
    segment.viewsPending ||= VIEWS_AT_A_TIME;
  if (segment.viewsPending === 0 || waited < FRAMES_BETWEEN_VIEWS) return false;
  segment.viewsPending--;
  segment.viewedAt = frame;
  segment.viewedAppearance = detection.appearance;
  segment.bestView = Math.max(segment.bestView, view);
  return true;
}
