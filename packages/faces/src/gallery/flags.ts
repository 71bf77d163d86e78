// What a face's quality flags mean for naming it.
import type { EmbeddedFace } from './embedding';
import { type ThresholdOptions, thresholdFor } from './thresholds';

export const flagsOf = ({ quality }: EmbeddedFace): string[] => [quality?.flags ?? []].flat();

export const isFlagged = (face: EmbeddedFace): boolean => flagsOf(face).length > 0;

/** It may be no human face. */
export const isDoubtful = (face: EmbeddedFace): boolean => flagsOf(face).includes('doubtful');

/**
 * The cosine that this face must reach to be named among so many photos, or infinity if it may never be.
 * Identifying, verifying and clustering all ask here.
 */
export function thresholdToName(face: EmbeddedFace, photos: number, options: ThresholdOptions): number {
  return isDoubtful(face) ? Number.POSITIVE_INFINITY : thresholdFor(face.space, photos, options);
}
