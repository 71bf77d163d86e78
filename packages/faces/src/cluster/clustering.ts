import { getOrInsert } from '@inferloom/core/collections';
import { failure } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';
import { toUnit } from '@inferloom/search/embedding';
import { NeighbourIndex } from '@inferloom/search/neighbour-index';
import { type EmbeddedFace, mapFaces, readFace } from '../gallery/embedding';
import { flagsOf, isDoubtful, thresholdToName } from '../gallery/flags';
import { attachFlagged } from './attach';
import { findNeighbours, linkAverage } from './average-linkage';
import { type Cluster, type Face, type FaceId, type Group, isolate, joinClusters, toFace } from './groups';
import { type ClusterOptions, clusterThreshold } from './threshold';

export interface ClusterFace extends EmbeddedFace {
  /** The photo that it is in: a path, a `File`, an id. Faces whose `file` is the same value are different people. */
  file?: unknown;
}

export interface AddedFaces {
  /** The id of each face's cluster, in the order given. */
  clusters: number[];
  /** Earlier clusters that the new faces showed to be one person. The id `from` is gone. */
  merged: { from: number; into: number }[];
}

export const MAX_FACES = 1_000_000;

export function checkCount(faces: number): void {
  if (faces <= MAX_FACES) return;
  throw failure('over-limit', `There are ${faces} faces, and the limit is ${MAX_FACES}.`, 'Cluster them in parts.');
}

/** Faces, their clusters, and the indexes that let more be added. Long work is a generator, so that it can be paused. */
export class Clustering {
  /** In the order added. */
  readonly faces = new Map<FaceId, Face>();
  readonly clusters = new Map<number, Cluster>();
  /** Set by the first face. */
  embedder: { space: string; dimensions: number } | undefined;
  /** No id is used twice. */
  nextId = 1;
  readonly #options: ClusterOptions;
  readonly #index = new NeighbourIndex<Group>();
  readonly #waiting = new NeighbourIndex<Face>();

  constructor(options: ClusterOptions) {
    this.#options = options;
  }

  /** A failure or an abort changes nothing. The signal is heeded until the first cluster changes. */
  *add(given: readonly ClusterFace[], ids: readonly FaceId[], signal?: AbortSignal): Generator<void, AddedFaces> {
    const faces = this.#read(given, ids);
    const [first] = faces;
    if (!first) return { clusters: [], merged: [] };
    const absorbed: { from: number; face: Face }[] = [];
    const join = (a: Cluster, b: Cluster): void => {
      const from = this.#join(a, b);
      if (from) absorbed.push({ from, face: a.faces[0] as Face });
    };
    const threshold = clusterThreshold(first.space, this.faces.size + faces.length, this.#options);
    const linkage = { index: this.#index, threshold, join };
    for (const face of faces) isolate(face);
    const singles = faces.map(({ group }) => group).filter((group) => group !== undefined);
    const neighbours = yield* findNeighbours(singles, linkage, signal);

    this.embedder = { space: first.space, dimensions: first.embedding.length };
    for (const face of faces) this.faces.set(face.id, face);
    const changed = yield* linkAverage(singles, neighbours, linkage);
    // A flagged face must pass a gallery's threshold to join a group, since no later merge could correct a mistake.
    const thresholdOf = (face: Face): number =>
      Math.max(threshold, thresholdToName(face, this.#index.size, this.#options));
    const flagged = faces.filter((face) => !face.group && !isDoubtful(face));
    yield* attachFlagged(flagged, changed, { ...linkage, waiting: this.#waiting, thresholdOf });

    for (const cluster of byCluster(faces).keys()) {
      cluster.id ||= this.nextId++;
      this.clusters.set(cluster.id, cluster);
    }
    const merged = absorbed.map(({ from, face }) => ({ from, into: face.cluster.id }));
    return { clusters: faces.map(({ cluster }) => cluster.id), merged };
  }

  /** The largest first, each with its faces in the order added. */
  list(): { id: number; faces: FaceId[] }[] {
    return Array.from(byCluster(this.faces.values()), ([{ id }, faces]) => ({ id, faces: faces.map(({ id }) => id) }));
  }

  /** Takes in a cluster that an edit or a saved file made. */
  insert(cluster: Cluster): void {
    this.clusters.set(cluster.id, cluster);
    for (const face of cluster.faces) {
      if (face.group?.faces[0] === face) this.#index.set(face.group, face.group.mean);
      else if (cluster.faces.length === 1 && !isDoubtful(face)) this.#waiting.set(face, face.embedding);
    }
  }

  /** The opposite of `insert`. Its faces stay in `faces`. */
  withdraw(cluster: Cluster): void {
    this.clusters.delete(cluster.id);
    for (const face of cluster.faces) {
      if (face.group) this.#index.delete(face.group);
      else this.#waiting.delete(face);
    }
  }

  /** Builds the indexes now, which the next `add` would do otherwise. */
  *prepare(): Generator<void> {
    yield* this.#index.prepare();
    yield* this.#waiting.prepare();
  }

  /** Of two ids, the larger cluster's stays, or else the older. Gives the other. */
  #join(a: Cluster, b: Cluster): number | undefined {
    if (a === b) return undefined;
    const [kept = 0, gone] = [a, b]
      .filter(({ id }) => id > 0)
      .sort((x, y) => y.faces.length - x.faces.length || x.id - y.id)
      .map(({ id }) => id);
    const joined = joinClusters(a, b);
    joined.id = kept;
    if (kept) this.clusters.set(kept, joined);
    if (gone) this.clusters.delete(gone);
    return gone;
  }

  #read(given: readonly ClusterFace[], ids: readonly FaceId[]): Face[] {
    checkCount(this.faces.size + ids.length);
    const seen = new Set<FaceId>();
    let { embedder } = this;
    return mapFaces(given, (face: ClusterFace) => {
      const { space, embedding } = readFace(face, embedder?.space, embedder?.dimensions);
      embedder ??= { space, dimensions: embedding.length };
      const id = ids[seen.size] as FaceId;
      if (this.faces.has(id) || seen.has(id)) {
        const remedy = 'Give each face its own id, or remove the old face first.';
        throw failure('invalid-input', `Another face has the same id: ${describeValue(id)}.`, remedy);
      }
      seen.add(id);
      return toFace({
        id,
        file: face.file,
        space,
        embedding: toUnit(embedding, embedding),
        quality: { flags: flagsOf(face) },
      });
    });
  }
}

/** These faces by their cluster, the most first. */
function byCluster(faces: Iterable<Face>): Map<Cluster, Face[]> {
  const found = new Map<Cluster, Face[]>();
  for (const face of faces) getOrInsert(found, face.cluster, () => []).push(face);
  return new Map([...found].sort(([, a], [, b]) => b.length - a.length));
}
