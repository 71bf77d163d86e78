import { getOrInsert } from '@inferloom/core/collections';
import { failure } from '@inferloom/core/errors';
import { isRecord } from '@inferloom/core/values/kinds';
import { isId } from '@inferloom/search/index-file';
import { dot } from '@inferloom/search/similarity';
import { readFace } from '../gallery/embedding';
import { Clustering, checkCount } from './clustering';
import { createCluster, type Face, type FaceId, type Group, toFace } from './groups';
import type { ClusterOptions } from './threshold';

export interface SavedFace {
  id: FaceId;
  file?: string | number;
  cluster: number;
  /** Tells apart the sides of a user's merge. A flagged face has `flags` instead. */
  group?: number;
  flags?: string[];
  /** Of unit length: little-endian float32, in base64. */
  embedding: string;
}

/** Plain data, which survives JSON exactly. */
export interface SavedClusters {
  format: 'inferloom-clusters';
  version: 1;
  /** Absent until the first face. */
  space?: string;
  dimensions?: number;
  nextId: number;
  /** Each lists clusters that a split keeps from one another. */
  apart: number[][];
  faces: SavedFace[];
}

const [FORMAT, VERSION] = ['inferloom-clusters', 1] as const;

function encode({ buffer, byteOffset, byteLength }: Float32Array): string {
  return btoa(Reflect.apply(String.fromCharCode, undefined, new Uint8Array(buffer, byteOffset, byteLength)));
}

function decode(text: string): Float32Array {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Float32Array(bytes.buffer);
}

export function saveClustering({ embedder, nextId, faces, clusters }: Clustering): SavedClusters {
  const splits = new Map<symbol, number[]>();
  for (const { id, splits: own } of clusters.values())
    for (const split of own) getOrInsert(splits, split, () => []).push(id);
  const groups = new Map<Group, number>();
  const saveFace = ({ id, file, cluster, group, quality, embedding }: Face): SavedFace => ({
    id,
    ...(isId(file) && { file }),
    cluster: cluster.id,
    ...(group ? { group: getOrInsert(groups, group, () => groups.size) } : quality),
    embedding: encode(embedding),
  });
  const apart = [...splits.values()].filter(({ length }) => length > 1);
  return { format: FORMAT, version: VERSION, ...embedder, nextId, apart, faces: Array.from(faces.values(), saveFace) };
}

export const invalidSaved = (fault: string, cause?: unknown): Error =>
  failure('invalid-gallery', `The saved clusters ${fault}.`, 'Use the whole of what was saved, or start anew.', cause);

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;
const isListOf = (value: unknown, test: (item: never) => boolean): boolean =>
  Array.isArray(value) && Array.from(value as never[]).every(test);

function readHeader(given: unknown): SavedClusters {
  if (!isRecord(given) || given.format !== FORMAT) throw invalidSaved(`do not have the format "${FORMAT}"`);
  if (given.version !== VERSION) {
    const reason = `The saved clusters are not of version ${VERSION}.`;
    throw failure('invalid-gallery', reason, 'Open them with the release of inferloom that saved them.');
  }
  const { space, dimensions, nextId, apart, faces } = given;
  const hasLists = Array.isArray(faces) && isListOf(apart, (ids) => isListOf(ids, isCount));
  const hasSpace = typeof space === 'string' && space !== '' && isCount(dimensions);
  if (!hasLists || !isCount(nextId) || nextId === 0 || !(hasSpace || (space === undefined && faces.length === 0)))
    throw invalidSaved('lack a valid "space", "dimensions", "nextId", "apart" or "faces"');
  checkCount(faces.length);
  return given as unknown as SavedClusters;
}

function readSavedFace(saved: SavedFace, { space, dimensions, nextId }: SavedClusters): Face {
  const { id, file, cluster, flags = [] } = saved;
  const { embedding } = readFace({ space, embedding: decode(saved.embedding) }, space, dimensions);
  const hasIds = isId(id) && (file === undefined || isId(file)) && isCount(cluster) && cluster > 0 && cluster < nextId;
  const hasKind = isListOf(flags, (flag) => typeof flag === 'string') && (flags.length > 0 || isCount(saved.group));
  if (!hasIds || !hasKind || Math.abs(dot(embedding, embedding) - 1) > 1e-4) throw new Error('A field is not valid.');
  return toFace({ id, file, space: space as string, embedding, quality: { flags } });
}

export function* restoreClustering(given: unknown, options: ClusterOptions): Generator<void, Clustering> {
  const saved = readHeader(given);
  const clustering = new Clustering(options);
  const members = new Map<number, Map<Face, unknown>>();
  for (const [index, entry] of saved.faces.entries()) {
    try {
      const face = readSavedFace(entry, saved);
      if (clustering.faces.has(face.id)) throw new Error('Its id is taken.');
      clustering.faces.set(face.id, face);
      getOrInsert(members, entry.cluster, () => new Map()).set(face, entry.group);
    } catch (thrown) {
      throw invalidSaved(`are damaged at faces[${index}]`, thrown);
    }
    yield;
  }
  const splits = new Map<number, Set<symbol>>();
  for (const ids of saved.apart) {
    const split = Symbol();
    for (const id of ids) getOrInsert(splits, id, () => new Set()).add(split);
  }
  for (const [id, groups] of members)
    yield clustering.insert(createCluster(id, [...groups.keys()], splits.get(id), (face) => groups.get(face)));
  if (saved.space) clustering.embedder = { space: saved.space, dimensions: saved.dimensions as number };
  clustering.nextId = saved.nextId;
  return clustering;
}
