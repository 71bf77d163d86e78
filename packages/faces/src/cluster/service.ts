// The worker's side of `openClusters`. The handle makes one call at a time, but for `cancel`.
import { mapValues } from '@inferloom/core/collections';
import { locate } from '@inferloom/core/errors';
import type { ArgumentsOf, ResultOf } from '@inferloom/runtime/calls';
import type { Method, Notice } from '@inferloom/runtime/protocol';
import { type Endpoint, expose } from 'comlink';
import { type AddedFaces, Clustering } from './clustering';
import { mergeClusters, removeFaces, removeFiles, splitCluster } from './edits';
import type { FaceId, FaceRecord } from './groups';
import { runInSlices } from './in-slices';
import { restoreClustering, type SavedClusters, saveClustering } from './saved';
import type { ClusterOptions } from './threshold';

export interface ClusterCalls {
  open(request: { options: ClusterOptions; saved?: unknown }): void;
  /** Faces cross in batches, so that the caller's thread is never held for long. Offset 0 starts a new list. */
  stage(batch: { offset: number; faces: FaceRecord[] }): void;
  /** Adds the staged faces. */
  add(): AddedFaces;
  cancel(): void;
  list(): { id: number; faces: FaceId[] }[];
  clusterOf(face: FaceId): number | undefined;
  merge(ids: { from: number; into: number }): void;
  split(faces: FaceId[]): number;
  remove(faces: FaceId[]): number;
  removePhoto(file: string | number): number;
  save(): SavedClusters;
}

type Handlers = {
  [Name in keyof ClusterCalls]: (
    ...given: ArgumentsOf<ClusterCalls[Name]>
  ) => ResultOf<ClusterCalls[Name]> | Promise<ResultOf<ClusterCalls[Name]>>;
};

const toMethod =
  (handle: (argument: never) => unknown): Method =>
  async (_, argument) => {
    try {
      return { value: await handle(argument as never) };
    } catch (thrown) {
      return { error: locate(thrown, {}, 'internal', 'This is a fault in inferloom: please report it.').toJSON() };
    }
  };

export function serveClusters(endpoint: Endpoint, nextTask: () => Promise<unknown>): void {
  let clustering: Clustering;
  let staged: FaceRecord[] = [];
  let adding: AbortController | undefined;
  const handlers: Handlers = {
    async open({ options, saved }) {
      if (saved === undefined) clustering = new Clustering(options);
      else clustering = await runInSlices(restoreClustering(saved, options), nextTask);
      await runInSlices(clustering.prepare(), nextTask);
    },
    stage({ offset, faces }) {
      if (offset === 0) staged = [];
      staged.push(...faces);
    },
    add() {
      const faces = staged.splice(0);
      const ids = faces.map(({ id }) => id);
      adding = new AbortController();
      return runInSlices(clustering.add(faces, ids, adding.signal), nextTask);
    },
    cancel: () => adding?.abort(),
    list: () => clustering.list(),
    clusterOf: (id) => clustering.faces.get(id)?.cluster.id,
    merge: ({ from, into }) => mergeClusters(clustering, from, into),
    split: (ids) => splitCluster(clustering, ids),
    remove: (ids) => removeFaces(clustering, ids),
    removePhoto: (file) => removeFiles(clustering, new Set([file])),
    save: () => saveClustering(clustering),
  };
  expose(mapValues<(argument: never) => unknown, Method>(handlers, toMethod), endpoint);
  endpoint.postMessage({ notice: 'ready' } satisfies Notice);
}
