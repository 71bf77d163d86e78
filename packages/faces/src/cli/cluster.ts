import { statSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import type { Failed, InputFile, Shell } from '@inferloom/command';
import { listInputs } from '@inferloom/command';
import { InferloomError } from '@inferloom/core/errors';
import { fileError } from '@inferloom/store/node/file-error';
import { type ClusterOptions, clusterThreshold } from '../cluster/threshold';
import { readFace } from '../gallery/embedding';
import type { BoxedFace } from '../subject';
import { type ClusteredPhoto, printClusters } from './cluster-report';
import {
  type EmbeddedPhoto,
  emptyState,
  faceId,
  printState,
  readState,
  type State,
  updateState,
} from './cluster-state';
import { findFaces, type PeopleFlags } from './find-faces';
import { loadCalibration, type MatchFlags } from './match';

/** The platform's, which replaces a file under a lock, and keeps a new one from other users. */
export type RewriteFile = (path: string, produce: () => Promise<Uint8Array | undefined>) => Promise<void>;

type Flags = PeopleFlags & MatchFlags & { state?: string };
type StampedFile = InputFile & { file: string; stamp: string };

const MISSING = 'ENOENT';

/** A file's size and time, or the code of the error that hid them. */
function stampOf(path: string): string {
  try {
    const { size, mtimeMs } = statSync(path);
    return `${size}:${Math.round(mtimeMs)}`;
  } catch (thrown) {
    return String((thrown as NodeJS.ErrnoException).code);
  }
}

export async function cluster(paths: string[], flags: Flags, shell: Shell, rewriteFile: RewriteFile): Promise<void> {
  const options = { threshold: flags.threshold, calibration: await loadCalibration(flags.calibration) };
  const path = flags.state;
  const home = path === undefined ? '.' : dirname(path);
  const files = (await listInputs(paths, true)).map((listed) => ({
    ...listed,
    file: relative(home, listed.input).replaceAll(sep, '/'),
    stamp: stampOf(listed.input),
  }));
  let state = path === undefined ? emptyState(options) : await readState(path, options);
  const unknown = files.filter(({ file, stamp, error }) => error || state.photos.get(file)?.stamp !== stamp);
  const gone = findDeleted(state, paths, files, home);
  const store: RewriteFile = (file, produce) =>
    rewriteFile(file, produce).catch((thrown) => {
      throw thrown instanceof InferloomError ? thrown : fileError(file, thrown);
    });
  // A state that cannot be written fails now, and not after the last photo.
  if (path !== undefined && unknown.length > 0) await store(path, async () => undefined);
  const { added, failures } = await embed(unknown, state, options, flags, shell);

  if (path === undefined) await updateState(state, gone, added);
  else if (gone.length + added.length > 0) {
    await store(path, async () => {
      // Read again under the lock, so that no other run's photos are lost.
      state = await readState(path, options);
      await updateState(state, gone, added);
      return printState(state);
    });
  }
  const resultOf = ({ input, file }: StampedFile): ClusteredPhoto => ({
    input,
    faces: (state.photos.get(file)?.boxes ?? []).map((box, index) => ({
      box,
      cluster: state.clustering.faces.get(faceId(file, index))?.cluster.id ?? null,
    })),
  });
  await printClusters(
    files.map((file) => failures.get(file.input) ?? resultOf(file)),
    flags.json,
  );
}

/** The state's photos that are gone from the named folders. One with no photos left may only be unmounted, so it is spared. */
function findDeleted({ photos }: State, paths: string[], files: StampedFile[], home: string): string[] {
  const isIn = (folder: string, path: string): boolean => path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
  const listed = new Set(files.flatMap(({ input, error }) => (error ? [] : resolve(input))));
  const missing = [...photos.keys()].filter((file) => !listed.has(resolve(home, file)));
  const folders = paths
    .map((path) => resolve(path))
    .filter((folder) => missing.length > 0 && !listed.has(folder) && [...listed].some((path) => isIn(folder, path)));
  return missing.filter((file) => {
    const path = resolve(home, file);
    return folders.some((folder) => isIn(folder, path)) && stampOf(path) === MISSING;
  });
}

async function embed(
  files: StampedFile[],
  { clustering: { embedder } }: State,
  options: ClusterOptions,
  flags: Flags,
  shell: Shell,
): Promise<{ added: EmbeddedPhoto[]; failures: Map<string, Failed> }> {
  const [added, failures] = [new Map<string, EmbeddedPhoto>(), new Map<string, Failed>()];
  const toPhoto = (faces: BoxedFace[], listed: InputFile): EmbeddedPhoto => {
    const { file, stamp } = listed as StampedFile;
    return {
      file,
      stamp,
      faces: faces.map(({ box, embedding, space, quality }) => ({ box, embedding, space, quality })),
    };
  };
  for await (const result of files.length > 0 ? findFaces(files, flags, shell, toPhoto) : []) {
    if ('error' in result) {
      failures.set(result.input, result);
      continue;
    }
    added.set(result.file, result);
    // An embedder that has no threshold, or is not the state's, fails at its first face, and not after the last.
    const [face] = result.faces;
    if (face) clusterThreshold(readFace(face, embedder?.space, embedder?.dimensions).space, 1, options);
  }
  return { added: [...added.values()], failures };
}
