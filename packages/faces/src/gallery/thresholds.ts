import { failure } from '@inferloom/core/errors';

/**
 * How alike different people look to one embedder. In its near tail, the angle between their
 * embeddings follows a normal curve, so two numbers give the threshold for any rate and gallery size.
 */
export interface Calibration {
  space: string;
  /** The curve's mean, in radians. */
  centre: number;
  /** Its standard deviation, in radians. */
  spread: number;
}

export interface ThresholdOptions {
  /** The share of strangers who may get a name, whatever the gallery's size. The default is 0.01. */
  falseMatchRate?: number;
  /** A fixed cosine to use instead. It does not rise as the gallery grows. */
  threshold?: number;
  /** What `calibrate` measured. An embedder other than SFace and dlib's ResNet needs this or `threshold`. */
  calibration?: Calibration;
}

const DEFAULT_FALSE_MATCH_RATE = 0.01;
/** The share of pairs of different people that pass the pair threshold. No other threshold is looser. */
export const PAIR_RATE = 0.001;

// Both were measured on LFW: see docs/reference/accuracy.md.
const BUILT_IN: Calibration[] = [
  { space: 'dlib-resnet', centre: 0.52927, spread: 0.05116 },
  { space: 'sface', centre: 1.4864, spread: 0.093 },
];

/** The z-score with this share of a normal curve above it, up to 0.5. Abramowitz and Stegun 26.2.23, good to 0.0005. */
export function deviationsAt(share: number): number {
  const t = Math.sqrt(-2 * Math.log(share));
  return t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
}

/** The cosine that this share of pairs of different people reach. */
function cosineAt({ centre, spread }: Calibration, rate: number): number {
  return Math.cos(Math.max(0, centre - spread * deviationsAt(rate)));
}

const builtIn = (space: string): Calibration | undefined => BUILT_IN.find((known) => known.space === space);

/** The cosine above which two faces are the same person, for one pair. `undefined` for a space that is not known. */
export function pairThreshold(space: string): number | undefined {
  const calibration = builtIn(space);
  return calibration && cosineAt(calibration, PAIR_RATE);
}

/** The cosine that a face must reach when it is compared with so many photos. `risk` divides the rate of each. */
export function thresholdFor(space: string, photos: number, options: ThresholdOptions = {}, risk = 1): number {
  const { threshold, falseMatchRate = DEFAULT_FALSE_MATCH_RATE, calibration: own } = options;
  if (threshold !== undefined) return threshold;
  if (own) checkSpace(own.space, space, 'The calibration');
  const calibration = own ?? builtIn(space);
  if (!calibration) {
    throw failure(
      'uncalibrated',
      `No threshold is known for the embedding space "${space}".`,
      'Measure one with "inferloom calibrate FOLDER", or give a threshold.',
    );
  }
  // Each photo is one more chance of a false match.
  const rateOfEach = -Math.expm1(Math.log1p(-falseMatchRate) / Math.max(1, photos));
  return cosineAt(calibration, Math.min(rateOfEach, PAIR_RATE) / risk);
}

export function checkSpace(given: string, wanted: string | undefined, subject: string): void {
  if (wanted === undefined || given === wanted) return;
  throw failure(
    'space-mismatch',
    `${subject} is from the embedding space "${given}", not "${wanted}".`,
    'Vectors from different embedders cannot be compared. Use one embedder, or enrol the photos again in a new gallery.',
  );
}
