// Fetched by the first `openClusters`, so that a page with only a gallery does without it.
import type { Clusters, OpenClustersOptions } from '@inferloom/faces/cluster/api';
import { startClusters } from '@inferloom/faces/cluster/handle';
import { linkWorker } from '../page/link';

export const startInPage = (start: () => Worker, options: OpenClustersOptions): Promise<Clusters> =>
  startClusters((onDeath) => linkWorker(start, onDeath), options);
