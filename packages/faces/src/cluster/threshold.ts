import { readThresholdOptions } from '../gallery/options';
import { type ThresholdOptions, thresholdFor } from '../gallery/thresholds';

/** `threshold` is the mean cosine at which two groups are one person. By default it rises with the number of faces. */
export type ClusterOptions = Pick<ThresholdOptions, 'threshold' | 'calibration'>;

/**
 * How many strangers for each face may pass the threshold, on average. Averaging over a group filters out most of them.
 * SFace separates people well enough to afford fewer: see docs/reference/accuracy.md.
 */
const falseNeighbours = (space: string): number => (space === 'sface' ? 0.2 : 1);

export const readClusterOptions = (options: ClusterOptions, others: string[] = []): ClusterOptions =>
  readThresholdOptions(options, ['threshold', 'calibration', ...others]);

export const clusterThreshold = (space: string, faces: number, options: ClusterOptions): number =>
  thresholdFor(space, faces, { ...options, falseMatchRate: -Math.expm1(-falseNeighbours(space)) });
