// The faces that the preset gives.
import type { FoundFace } from './face';
import type { FaceMesh } from './mesh/types';
import type { Quality } from './steps/assess';

export interface Face extends FoundFace {
  /** Of unit length. Compare two from the same embedder with `similarity`. */
  embedding: Float32Array;
  /** Names the embedder and its settings. Embeddings of different spaces cannot be compared. */
  space: string;
  /** A gallery refuses to enrol a face that has flags. */
  quality: Quality;
}

/** A face in a stream. Most frames bring no new embedding, and then those three fields are null. */
export interface TrackedFace extends FoundFace {
  /** The same for as long as the person stays in view. Null for a few frames, while they may be someone who has just gone. */
  id: number | null;
  embedding: Float32Array | null;
  space: string | null;
  quality: Quality | null;
}

/** A face in a stream with no embedder. Its id follows its box, so people who cross may swap theirs. */
export interface FollowedFace extends FoundFace {
  id: number;
}

/** An option that is left out, or turned off. */
export type Off = false | undefined;

type Embedded<Track> = Track extends Off ? Face : TrackedFace;
type Bare<Track> = Track extends Off ? FoundFace : FollowedFace;
type Meshed<F, Mesh> = Mesh extends Off ? F : F & FaceMesh;

/** The type of a face, from those of the options `track`, `embedder` and `mesh`. */
export type FaceFor<Track, Embedder, Mesh> = Meshed<Embedder extends false ? Bare<Track> : Embedded<Track>, Mesh>;
