import { mapFaces } from '../gallery/embedding';
import { type ClusterFace, Clustering } from './clustering';
import { type ClusterOptions, readClusterOptions } from './threshold';

export type { ClusterFace, ClusterOptions };

/**
 * Sorts faces by person. Gives the same objects in groups, the largest first, each in the order given.
 * No group has two faces of one `file`. It blocks the thread: `openClusters` does not.
 *
 * @example
 * cluster(found.map((face) => ({ ...face, file }))); // [[ada1, ada2], [grace]]
 */
export function cluster<F extends ClusterFace>(faces: readonly F[], options: ClusterOptions = {}): F[][] {
  const clustering = new Clustering(readClusterOptions(options));
  let index = 0;
  const ids = mapFaces(faces, () => index++);
  for (const _ of clustering.add(faces, ids));
  return clustering.list().map((found) => found.faces.map((id) => faces[id as number] as F));
}
