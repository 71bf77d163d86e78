import type { EmbeddedFace } from '../gallery/embedding';
import type { AddedFaces } from './clustering';
import type { FaceId } from './groups';
import type { SavedClusters } from './saved';
import type { ClusterOptions } from './threshold';

export type { AddedFaces, FaceId, SavedClusters };

export interface OpenClustersOptions extends ClusterOptions {
  /** What `save()` gave. */
  saved?: SavedClusters;
}

export interface FaceWithId extends EmbeddedFace {
  /** Your own name for this face, which no other has. */
  id: FaceId;
  /** The photo that it is in. Faces with the same `file` are different people. */
  file?: string | number;
}

/** Faces sorted by person, in a worker. Calls take effect in the order made, and one that rejects changes nothing. */
export interface Clusters {
  /** Puts each face in a cluster, old or new. An abort that comes when clusters are already changing is ignored. */
  add(faces: readonly FaceWithId[], options?: { signal?: AbortSignal }): Promise<AddedFaces>;
  /** The largest first, each with its faces in the order added. */
  list(): Promise<{ id: number; faces: FaceId[] }[]>;
  clusterOf(face: FaceId): Promise<number | undefined>;
  /** Moves the faces of one cluster into another, for good. */
  merge(from: number, into: number): Promise<void>;
  /** Moves some faces of one cluster to a new one, and gives its id. Only `merge` can join the two again. */
  split(faces: FaceId | readonly FaceId[]): Promise<number>;
  /** Gives how many of the faces there were. */
  remove(faces: FaceId | readonly FaceId[]): Promise<number>;
  /** Removes every face with this `file`, and gives their number. */
  removePhoto(file: string | number): Promise<number>;
  save(): Promise<SavedClusters>;
  /** Ends the worker at once. Pending calls reject, and what was not saved is lost. */
  close(): Promise<void>;
}
