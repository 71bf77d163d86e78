import { dot } from '@inferloom/search/similarity';
import { VectorTable } from '@inferloom/search/vector-table';
import { type EmbeddedFace, readFaces } from '../gallery/embedding';
import { isFlagged, thresholdToName } from '../gallery/flags';
import { readThresholdOptions } from '../gallery/options';
import { type ThresholdOptions, thresholdFor } from '../gallery/thresholds';
import { type Group, linkAverage, sharePhoto } from './average-linkage';

/** `threshold` is the mean cosine at which two groups are one person. By default it rises with the number of faces. */
export type ClusterOptions = Pick<ThresholdOptions, 'threshold' | 'calibration'>;

export interface ClusterFace extends EmbeddedFace {
  /** The photo that it is in: a path, a `File`, an id. Faces whose `file` is the same value are different people. */
  file?: unknown;
}

/** On average, one stranger for each face may pass the threshold. Averaging over a group filters out most of those. */
const FALSE_NEIGHBOUR_RATE = 1 - Math.exp(-1);

/**
 * Sorts faces by person. Gives the same objects in groups, the largest first, each in the order given.
 * No group has two faces of one `file`.
 *
 * @example
 * cluster(found.map((face) => ({ ...face, file }))); // [[ada1, ada2], [grace]]
 */
export function cluster<F extends ClusterFace>(faces: readonly F[], options: ClusterOptions = {}): F[][] {
  const settings = readThresholdOptions(options, ['threshold', 'calibration']);
  const { space, vectors } = readFaces(faces);
  if (!space) return [];
  const threshold = thresholdFor(space, faces.length, { ...settings, falseMatchRate: FALSE_NEIGHBOUR_RATE });
  const singles = faces.map(({ file }, index) => ({
    members: [index],
    mean: vectors[index] as Float32Array,
    photos: new Set(file == null ? [] : [file]),
  }));
  const faceOf = ({ members }: Group): F => faces[members[0] as number] as F;
  const withFlags = (flagged: boolean): Group[] => singles.filter((single) => isFlagged(faceOf(single)) === flagged);
  const groups = linkAverage(withFlags(false), threshold);
  // A flagged face must pass a gallery's threshold to join a group, since no later merge could correct a mistake.
  const thresholdOf = (single: Group): number =>
    Math.max(threshold, thresholdToName(faceOf(single), groups.length, settings));
  return [...groups, ...attach(withFlags(true), groups, thresholdOf)]
    .map(({ members }) => members.sort((a, b) => a - b))
    .sort((a, b) => b.length - a.length || (a[0] as number) - (b[0] as number))
    .map((members) => members.map((index) => faces[index] as F));
}

/**
 * Flagged faces of different people resemble each other, so each may only join the nearest group of good faces, and
 * does not change its mean. Of two from one photo, the nearer joins. Returns those that stay alone.
 */
function attach(flagged: Group[], groups: Group[], thresholdOf: (single: Group) => number): Group[] {
  const table = new VectorTable<Group>(groups[0]?.mean.length ?? 1);
  for (const group of groups) table.set(group, group.mean);
  const nearest = flagged.map((single) => {
    const group = table.nearest(single.mean);
    return { single, group, score: group ? dot(single.mean, group.mean) : -1 };
  });
  const alone: Group[] = [];
  for (const { single, group, score } of nearest.sort((a, b) => b.score - a.score)) {
    if (group && score >= thresholdOf(single) && !sharePhoto(single, group)) {
      group.members.push(...single.members);
      for (const photo of single.photos) group.photos.add(photo);
    } else alone.push(single);
  }
  return alone;
}
