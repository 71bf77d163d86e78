// What a face's quality flags mean for naming it.
import type { EmbeddedFace } from './embedding';
import { type ThresholdOptions, thresholdFor } from './thresholds';

/** On LFW, masked and dark strangers pass a threshold up to 1.5 times as often as others. This leaves room. */
const FLAGGED_RISK = 3;
/** A fixed threshold has no rate to divide, so its angle shrinks: by 4%, as dlib's does for that risk. SFace's takes 2%. */
const FLAGGED_ANGLE = 0.96;

export const flagsOf = ({ quality }: EmbeddedFace): string[] => ([] as string[]).concat(quality?.flags ?? []);

export const isFlagged = (face: EmbeddedFace): boolean => flagsOf(face).length > 0;

/** It may be no human face. */
export const isDoubtful = (face: EmbeddedFace): boolean => flagsOf(face).includes('doubtful');

/** The cosine that this face must reach to be named among so many photos. Identify, verify and cluster all use it. */
export function thresholdToName(face: EmbeddedFace, photos: number, options: ThresholdOptions): number {
  if (isDoubtful(face)) return Number.POSITIVE_INFINITY;
  if (!isFlagged(face)) return thresholdFor(face.space, photos, options);
  if (options.threshold !== undefined) return Math.cos(FLAGGED_ANGLE * Math.acos(options.threshold));
  return thresholdFor(face.space, photos, options, FLAGGED_RISK);
}
