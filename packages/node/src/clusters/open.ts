import type { Clusters, OpenClustersOptions } from '@inferloom/faces/cluster/api';
import { startClusters } from '@inferloom/faces/cluster/handle';
import { startThread } from '../thread';

/**
 * Starts a worker thread that sorts faces by person, and to which more can be added. It keeps Node alive only during a call.
 *
 * @example
 * const clusters = await openClusters();
 * await clusters.add(found.map((face, i) => ({ ...face, id: `${file}#${i}`, file })));
 * await clusters.list(); // [{ id: 1, faces: ['a.jpg#0', 'b.jpg#2'] }, …]
 */
export const openClusters = (options: OpenClustersOptions = {}): Promise<Clusters> =>
  startClusters((onDeath) => startThread(onDeath, { entry: 'cluster-worker.js' }), options);
