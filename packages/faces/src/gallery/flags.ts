// What a face's quality flags mean for naming it.
import type { EmbeddedFace } from './embedding';
import { type ThresholdOptions, thresholdFor } from './thresholds';

/** On LFW, masked and dark strangers pass a threshold up to 1.5 times as often as others. This leaves room. */
const FLAGGED_RISK = 3;

export const flagsOf = ({ quality }: EmbeddedFace): string[] => [quality?.flags ?? []].flat();

export const isFlagged = (face: EmbeddedFace): boolean => flagsOf(face).length > 0;

/** It may be no human face. */
export const isDoubtful = (face: EmbeddedFace): boolean => flagsOf(face).includes('doubtful');

/**
 * The cosine that this face must reach to be named among so many photos, or infinity if it may never be.
 * Identifying, verifying and clustering all ask here.
 *
 * A flagged face counts each photo `FLAGGED_RISK` times, which keeps it within the false-match rate. That asks no closer a
 * match while the pair threshold is the stricter one (up to three photos at the default rate), or with a fixed `threshold`.
 */
export function thresholdToName(face: EmbeddedFace, photos: number, options: ThresholdOptions): number {
  if (isDoubtful(face)) return Number.POSITIVE_INFINITY;
  return thresholdFor(face.space, photos * (isFlagged(face) ? FLAGGED_RISK : 1), options);
}
