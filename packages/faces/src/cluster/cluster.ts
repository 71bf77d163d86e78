import { dot, type EmbeddedFace, readFaces } from '../gallery/embedding';
import { isFlagged } from '../gallery/enrolment';
import { readThresholdOptions } from '../gallery/options';
import { type ThresholdOptions, thresholdFor } from '../gallery/thresholds';
import { VectorTable } from '../gallery/vector-table';
import { type Group, linkAverage } from './average-linkage';

/** `threshold` is the mean cosine at which two groups are one person. By default it rises with the number of faces. */
export type ClusterOptions = Pick<ThresholdOptions, 'threshold' | 'calibration'>;

/** On average, one stranger for each face may pass the threshold. A mean over a group forgives most of those. */
const FALSE_NEIGHBOUR_RATE = 1 - Math.exp(-1);

/**
 * Sorts faces by person. Gives the same objects in groups, the largest first, each in the order given.
 *
 * @example
 * cluster(found.map((face) => ({ ...face, file }))); // [[ada1, ada2], [grace]]
 */
export function cluster<F extends EmbeddedFace>(faces: readonly F[], options: ClusterOptions = {}): F[][] {
  const settings = {
    ...readThresholdOptions(options, ['threshold', 'calibration']),
    falseMatchRate: FALSE_NEIGHBOUR_RATE,
  };
  const { space, vectors } = readFaces(faces);
  if (!space) return [];
  const threshold = thresholdFor(space, faces.length, settings);
  const singles = vectors.map((mean, index) => ({ members: [index], mean }));
  const withFlags = (flagged: boolean): Group[] => singles.filter((_, i) => isFlagged(faces[i] as F) === flagged);
  return attach(withFlags(true), linkAverage(withFlags(false), threshold), threshold)
    .map(({ members }) => members.sort((a, b) => a - b))
    .sort((a, b) => b.length - a.length || (a[0] as number) - (b[0] as number))
    .map((members) => members.map((index) => faces[index] as F));
}

/** Poor faces look like each other, whoever they show. So each may join a group of good ones, or else stays alone. */
function attach(poor: Group[], groups: Group[], threshold: number): Group[] {
  const table = new VectorTable<Group>(poor[0]?.mean.length ?? groups[0]?.mean.length ?? 1);
  for (const group of groups) table.set(group, group.mean);
  for (const single of poor) {
    const nearest = table.nearest(single.mean);
    if (nearest && dot(single.mean, nearest.mean) >= threshold) nearest.members.push(...single.members);
    else groups.push(single);
  }
  return groups;
}
