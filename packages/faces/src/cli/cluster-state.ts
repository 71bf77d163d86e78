// What `inferloom cluster --state` keeps between runs: the saved clusters, and which photos they came from.
import { readFile } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import { failure, locate } from '@inferloom/core/errors';
import { parseJsonFile } from '@inferloom/core/text-file';
import { isRecord } from '@inferloom/core/values/kinds';
import { fileError } from '@inferloom/store/node/file-error';
import { isBox } from '@inferloom/vision/boxes/box';
import type { Box } from '@inferloom/vision/pixels/image';
import { Clustering } from '../cluster/clustering';
import { removeFiles } from '../cluster/edits';
import { runInSlices } from '../cluster/in-slices';
import { invalidSaved, restoreClustering, saveClustering } from '../cluster/saved';
import type { ClusterOptions } from '../cluster/threshold';
import { isDoubtful } from '../gallery/flags';
import type { BoxedFace } from '../subject';

export interface Photo {
  /** Its path from the state's folder. */
  file: string;
  /** Its size and time, which show when it has changed. */
  stamp: string;
  boxes: Box[];
}

export interface State {
  clustering: Clustering;
  photos: Map<string, Photo>;
}

export type EmbeddedPhoto = Omit<Photo, 'boxes'> & { faces: BoxedFace[] };

export const faceId = (file: string, index: number): string => `${file}#${index}`;

export const emptyState = (options: ClusterOptions): State => ({
  clustering: new Clustering(options),
  photos: new Map(),
});

const isPhoto = (photo: unknown): photo is Photo =>
  isRecord(photo) &&
  typeof photo.file === 'string' &&
  typeof photo.stamp === 'string' &&
  Array.isArray(photo.boxes) &&
  photo.boxes.every(isBox);

/** A file that is missing or empty is a new state. */
export async function readState(path: string, options: ClusterOptions): Promise<State> {
  const bytes = await readFile(path).catch((thrown) => {
    if (thrown.code !== 'ENOENT') throw fileError(path, thrown);
  });
  if (!bytes?.length) return emptyState(options);
  try {
    const saved = parseJsonFile(bytes, 'The file', 'invalid-gallery', 'Name a file that "cluster --state" wrote.');
    const clustering = await runInSlices(restoreClustering(saved, options), setImmediate);
    const { photos } = saved as { photos: unknown };
    if (!Array.isArray(photos) || !photos.every(isPhoto)) throw invalidSaved('lack a valid list of "photos"');
    return { clustering, photos: new Map(photos.map((photo) => [photo.file, photo])) };
  } catch (thrown) {
    throw locate(thrown, { file: path }, 'invalid-gallery', 'Name another file.');
  }
}

export function printState({ clustering, photos }: State): Uint8Array {
  try {
    return Buffer.from(`${JSON.stringify({ ...saveClustering(clustering), photos: [...photos.values()] })}\n`);
  } catch (thrown) {
    const reason = `The state of ${clustering.faces.size} faces is over the limit of 512 MiB.`;
    throw failure('over-limit', reason, 'Cluster the photos in parts, each with its own state.', thrown);
  }
}

/** Forgets some photos, and adds others. Doubtful faces keep their boxes and get no cluster. */
export async function updateState(
  { clustering, photos }: State,
  gone: string[],
  added: EmbeddedPhoto[],
): Promise<void> {
  // Another run may have stored the same photo meanwhile.
  const fresh = added.filter(({ file, stamp }) => photos.get(file)?.stamp !== stamp);
  const replaced = new Set([...gone, ...fresh.map(({ file }) => file)]);
  removeFiles(clustering, replaced);
  for (const file of replaced) photos.delete(file);
  for (const { file, stamp, faces } of fresh) photos.set(file, { file, stamp, boxes: faces.map(({ box }) => box) });
  const people = fresh
    .flatMap(({ file, faces }) => faces.map((face, index) => ({ ...face, file, id: faceId(file, index) })))
    .filter((face) => !isDoubtful(face));
  const ids = people.map(({ id }) => id);
  await runInSlices(clustering.add(people, ids), setImmediate);
}
