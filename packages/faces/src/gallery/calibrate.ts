import { failure } from '@inferloom/core/errors';
import { dot } from '@inferloom/search/similarity';
import { type EmbeddedFace, readFaces } from './embedding';
import { readName } from './names';
import { type Calibration, deviationsAt, thresholdFor } from './thresholds';

export interface LabelledFace extends EmbeddedFace {
  name: string;
}

/** A calibration, with the figures behind it. */
export interface CalibrationReport extends Calibration {
  people: number;
  photos: number;
  /** The pairs of different people that the curve was fitted to. */
  pairs: number;
  /** At the default false-match rate, for galleries of several sizes. */
  thresholds: {
    photos: number;
    threshold: number;
    /** The share of pairs of one person that reach it; `null` if nobody has two photos. */
    recognised: number | null;
  }[];
}

const MIN_PEOPLE = 20;
/** Every pair is scored, so more faces than this are thinned evenly: 12.5 million pairs, 50 MB. */
const MAX_FACES = 5000;
/** The curve is fitted to this share of the closest pairs, except the closest `MIN_BEYOND`, which are too noisy. */
const TAIL = 0.1;
const MIN_BEYOND = 5;
/**
 * A safety margin for people outside the sample: each false match counts this many times.
 * With 200 people, that raises a threshold by about its standard error.
 */
const HEADROOM = 2.5;
const GALLERY_SIZES = [1, 50, 500, 10_000, 100_000];

/** Measures how alike different people look to an embedder. Give the result to a gallery, a matcher or `cluster`. */
export function calibrate(given: readonly LabelledFace[]): CalibrationReport {
  const { space, vectors: all } = readFaces(given);
  const step = Math.max(1, all.length / MAX_FACES);
  const kept = Array.from({ length: Math.min(all.length, MAX_FACES) }, (_, i) => Math.floor(i * step));
  const names = kept.map((index) => readName(given[index]?.name));
  const people = new Set(names).size;
  if (!space || people < MIN_PEOPLE) {
    const reason = `A calibration needs photos of ${MIN_PEOPLE} people or more, and these are of ${people}.`;
    throw failure('invalid-input', reason, 'Add people: a few hundred give a steady result.');
  }
  const vectors = kept.map((index) => all[index] as Float32Array);
  const { same, different } = scorePairs(vectors, names);
  const calibration = { space, ...fitTail(different.sort()) };
  if (!(calibration.spread > 1e-6)) {
    const reason = 'Many photos of different people have the same embedding.';
    throw failure('invalid-input', reason, "Check the labels, and the embedder's colour settings.");
  }
  const thresholds = GALLERY_SIZES.map((photos) => {
    const threshold = thresholdFor(space, photos, { calibration });
    const passed = same.reduce((count, score) => count + Number(score >= threshold), 0);
    return { photos, threshold, recognised: same.length > 0 ? passed / same.length : null };
  });
  return { ...calibration, people, photos: kept.length, pairs: different.length, thresholds };
}

/** One array holds both kinds, filled from its two ends. */
function scorePairs(vectors: Float32Array[], names: string[]): { same: Float32Array; different: Float32Array } {
  const scores = new Float32Array((vectors.length * (vectors.length - 1)) / 2);
  let [front, back] = [0, scores.length];
  for (const [i, vector] of vectors.entries()) {
    for (let j = 0; j < i; j++)
      scores[names[i] === names[j] ? --back : front++] = dot(vector, vectors[j] as Float32Array);
  }
  return { different: scores.subarray(0, front), same: scores.subarray(front) };
}

/** The least-squares line of angle against normal deviate, through ranks that are evenly spaced in their logarithm. */
export function fitTail(ascending: Float32Array, headroom = HEADROOM): Pick<Calibration, 'centre' | 'spread'> {
  const points: { z: number; angle: number }[] = [];
  for (let beyond = ascending.length * TAIL; beyond >= MIN_BEYOND; beyond /= 1.25) {
    const rank = Math.round(beyond);
    const angle = Math.acos(Math.min(1, ascending.at(-rank) as number));
    points.push({ z: deviationsAt((headroom * (rank - 0.5)) / ascending.length), angle });
  }
  const mean = (of: (point: (typeof points)[number]) => number): number =>
    points.reduce((sum, point) => sum + of(point), 0) / points.length;
  const [meanZ, meanAngle] = [mean(({ z }) => z), mean(({ angle }) => angle)];
  const spread = mean(({ z, angle }) => (z - meanZ) * (meanAngle - angle)) / mean(({ z }) => (z - meanZ) ** 2);
  return { centre: meanAngle + spread * meanZ, spread };
}
