import { locate } from '@inferloom/core/errors';
import type { Clusters, OpenClustersOptions } from '@inferloom/faces/cluster/api';

// Bundlers follow exactly this form.
const startWorker = (): Worker => new Worker(new URL('./cluster-worker.js', import.meta.url), { type: 'module' });

/**
 * Starts a worker that sorts faces by person, and to which more can be added.
 *
 * @example
 * const clusters = await openClusters();
 * await clusters.add(found.map((face, i) => ({ ...face, id: `${file}#${i}`, file })));
 * await clusters.list(); // [{ id: 1, faces: ['a.jpg#0', 'b.jpg#2'] }, …]
 */
export async function openClusters(options: OpenClustersOptions = {}): Promise<Clusters> {
  const { startInPage } = await import('./handle').catch((thrown) => {
    const remedy = "Reload the page, and check that the app's files are all served.";
    throw locate(thrown, {}, 'download-failed', remedy);
  });
  return startInPage(startWorker, options);
}
