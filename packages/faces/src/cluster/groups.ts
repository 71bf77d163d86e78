// A cluster is what a user sees as one person. Its unflagged faces form groups, which are what linkage compares. It has
// several only after a user's merge: one mean for a child and the adult would be near to neither.
import { getOrInsert } from '@inferloom/core/collections';
import type { EmbeddedFace } from '../gallery/embedding';
import { isFlagged } from '../gallery/flags';

export type FaceId = string | number;

export interface FaceRecord extends EmbeddedFace {
  id: FaceId;
  file: unknown;
  /** Of unit length. */
  embedding: Float32Array;
  quality: { flags: string[] };
}

export interface Face extends FaceRecord {
  cluster: Cluster;
  /** A flagged face has none. */
  group: Group | undefined;
}

export interface Group {
  faces: Face[];
  /** Not rescaled, so the dot product of two groups' means is the mean cosine between their faces. */
  mean: Float32Array;
}

export interface Cluster {
  /** 0 until the end of the addition that made it. */
  id: number;
  faces: Face[];
  /** The files that its faces are in. It is made when first needed, since most clusters are one face for a moment. */
  files: Set<unknown> | undefined;
  /** Both sides of a user's split hold the same symbol. */
  splits: ReadonlySet<symbol>;
}

export const NO_SPLITS: ReadonlySet<symbol> = new Set();

export const clusterOf = (group: Group): Cluster => (group.faces[0] as Face).cluster;

/** The group that now has this one's faces. */
export const latest = (group: Group): Group => (group.faces[0] as Face).group as Group;

export const toFace = ({ id, file, space, embedding, quality }: FaceRecord): Face =>
  ({ id, file, space, embedding, quality, group: undefined, cluster: undefined }) as unknown as Face;

/** Puts the faces in a new cluster. Those for which `groupOf` gives the same value form a group. */
export function createCluster(
  id: number,
  faces: Face[],
  splits = NO_SPLITS,
  groupOf = (face: Face): unknown => face.group,
): Cluster {
  const cluster: Cluster = { id, faces, files: undefined, splits };
  const groups = new Map<unknown, Face[]>();
  for (const face of faces) {
    face.cluster = cluster;
    if (!isFlagged(face)) getOrInsert(groups, groupOf(face), () => []).push(face);
  }
  for (const members of groups.values()) {
    const group = { faces: members, mean: meanOf(members) };
    for (const face of members) face.group = group;
  }
  return cluster;
}

/** What `createCluster` does for one new face, in a fraction of the time. */
export function isolate(face: Face): void {
  face.cluster = { id: 0, faces: [face], files: undefined, splits: NO_SPLITS };
  if (!isFlagged(face)) face.group = { faces: [face], mean: face.embedding };
}

function meanOf(faces: Face[]): Float32Array {
  const first = (faces[0] as Face).embedding;
  if (faces.length === 1) return first;
  const sum = new Float64Array(first.length);
  for (const { embedding } of faces)
    for (let i = 0; i < sum.length; i++) sum[i] = (sum[i] as number) + (embedding[i] as number) / faces.length;
  return new Float32Array(sum);
}

function intersect(a: ReadonlySet<unknown>, b: ReadonlySet<unknown>): boolean {
  if (a.size > b.size) return intersect(b, a);
  if (a.size === 0) return false;
  for (const value of a) if (b.has(value)) return true;
  return false;
}

function hasFile(cluster: Cluster, file: unknown): boolean {
  if (cluster.faces.length === 1) return cluster.faces[0]?.file === file;
  cluster.files ??= new Set(cluster.faces.map((face) => face.file));
  return cluster.files.has(file);
}

function shareFile(a: Cluster, b: Cluster): boolean {
  if (a.faces.length > b.faces.length) return shareFile(b, a);
  return a.faces.some(({ file }) => file != null && hasFile(b, file));
}

/** Nobody is in one photo twice, and what a user has split stays apart. */
export const mayJoin = (a: Cluster, b: Cluster): boolean =>
  a === b || !(shareFile(a, b) || intersect(a.splits, b.splits));

/** Moves the smaller group into the larger, and gives that. Their clusters are the caller's to join. */
export function joinGroups(a: Group, b: Group): Group {
  if (a.faces.length < b.faces.length) return joinGroups(b, a);
  const share = b.faces.length / (a.faces.length + b.faces.length);
  // A lone face's mean is its embedding, which must stay.
  const mean = a.faces.length === 1 ? a.mean.slice() : a.mean;
  for (let i = 0; i < mean.length; i++) mean[i] = (1 - share) * (mean[i] as number) + share * (b.mean[i] as number);
  a.mean = mean;
  for (const face of b.faces) {
    face.group = a;
    a.faces.push(face);
  }
  return a;
}

/** Moves the smaller cluster into the larger, and gives that. Its id is the caller's to choose. */
export function joinClusters(a: Cluster, b: Cluster): Cluster {
  if (a.faces.length < b.faces.length) return joinClusters(b, a);
  for (const face of b.faces) {
    face.cluster = a;
    a.faces.push(face);
    a.files?.add(face.file);
  }
  if (b.splits.size > 0) a.splits = new Set([...a.splits, ...b.splits]);
  return a;
}
