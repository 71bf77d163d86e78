// A user's corrections. Each rebuilds only the clusters that it touches, and changes nothing if it fails.
import { failure } from '@inferloom/core/errors';
import type { Clustering } from './clustering';
import { type Cluster, createCluster, type Face, type FaceId } from './groups';

function find<Id, Found>(all: Map<Id, Found>, id: Id, noun: string): Found {
  const found = all.get(id);
  if (found) return found;
  throw failure('not-found', `No ${noun} has the id ${JSON.stringify(id)}.`, 'Give one that list() now shows.');
}

/** The faces keep their groups, so that new faces may match either side. */
export function mergeClusters(clustering: Clustering, from: number, into: number): void {
  const [a, b] = [into, from].map((id) => find(clustering.clusters, id, 'cluster')) as [Cluster, Cluster];
  if (a === b) return;
  clustering.withdraw(a);
  clustering.withdraw(b);
  clustering.insert(createCluster(into, a.faces.concat(b.faces), new Set([...a.splits, ...b.splits])));
}

/** Gives the id of the faces' new cluster. Both sides stay apart from each other, and from all that the whole did. */
export function splitCluster(clustering: Clustering, ids: FaceId[]): number {
  const moved = new Set(ids.map((id) => find(clustering.faces, id, 'face')));
  const [cluster, another] = new Set(Array.from(moved, (face) => face.cluster));
  const rest = cluster?.faces.filter((face) => !moved.has(face)) ?? [];
  if (!cluster || another || rest.length === 0) {
    const fault = another ? 'are in more than one cluster' : cluster ? 'are all of their cluster' : 'are none';
    throw failure('invalid-input', `The faces to split off ${fault}.`, 'Give some of the faces of one cluster.');
  }
  const splits = new Set(cluster.splits).add(Symbol());
  clustering.withdraw(cluster);
  clustering.insert(createCluster(cluster.id, rest, splits));
  clustering.insert(createCluster(clustering.nextId, [...moved], splits));
  return clustering.nextId++;
}

/** Gives how many there were. A cluster ends with its last face. */
export function removeFaces(clustering: Clustering, ids: FaceId[]): number {
  const removed = new Set(ids.flatMap((id): Face | [] => clustering.faces.get(id) ?? []));
  for (const { id } of removed) clustering.faces.delete(id);
  for (const cluster of new Set(Array.from(removed, (face) => face.cluster))) {
    const rest = cluster.faces.filter((face) => !removed.has(face));
    clustering.withdraw(cluster);
    if (rest.length > 0) clustering.insert(createCluster(cluster.id, rest, cluster.splits));
  }
  return removed.size;
}

export function removeFiles(clustering: Clustering, files: ReadonlySet<unknown>): number {
  const ids: FaceId[] = [];
  for (const { id, file } of clustering.faces.values()) if (files.has(file)) ids.push(id);
  return removeFaces(clustering, ids);
}
