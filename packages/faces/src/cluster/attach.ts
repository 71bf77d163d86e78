import type { NeighbourIndex } from '@inferloom/search/neighbour-index';
import type { Scored } from '@inferloom/search/vector-table';
import type { Linkage } from './average-linkage';
import { clusterOf, type Face, type Group, mayJoin } from './groups';

export interface Attachment extends Linkage {
  /** The flagged faces that are alone, and may yet join a group. */
  waiting: NeighbourIndex<Face>;
  thresholdOf(face: Face): number;
}

/** How many waiting faces a group looks at in one round. */
const BATCH = 16;

/**
 * Flagged faces of different people resemble each other, so each may only join the nearest group of good faces, and
 * does not change its mean. Of two from one photo, the nearer joins. Faces that wait get another chance with the groups
 * that have changed.
 */
export function* attachFlagged(added: Face[], changed: Set<Group>, attachment: Attachment): Generator<void> {
  const { index, waiting, threshold, thresholdOf, join } = attachment;
  const tried = new Set<Face>();
  for (let [faces, groups] = [new Set(added), changed]; faces.size + groups.size > 0; faces = new Set()) {
    yield* waiting.prepare();
    for (const { mean } of waiting.size > 0 ? groups : []) {
      for (const { key } of waiting.best(mean, BATCH, threshold, (face) => !tried.has(face))) faces.add(key);
      yield;
    }
    const nearest: (Scored<Group> & { face: Face })[] = [];
    for (const face of faces) {
      tried.add(face);
      nearest.push(...index.best(face.embedding, 1, threshold).map((found) => ({ ...found, face })));
      yield;
    }
    groups = new Set();
    for (const { face, key, score } of nearest.sort((a, b) => b.score - a.score)) {
      if (score < thresholdOf(face) || !mayJoin(face.cluster, clusterOf(key))) continue;
      join(clusterOf(key), face.cluster);
      waiting.delete(face);
      groups.add(key);
    }
  }
  for (const face of added) if (face.cluster.faces.length === 1) waiting.set(face, face.embedding);
}
