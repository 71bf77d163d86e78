import { access } from 'node:fs/promises';
import type { RunHooks } from '@inferloom/command/pack';
import { failure, locate, parseJsonFile } from '@inferloom/core';
import { readUserFile, throwFileError } from '@inferloom/store/node/file-error';
import { isDatabaseUrl } from '../gallery/database-url';
import { readCalibration } from '../gallery/options';
import type { Calibration } from '../gallery/thresholds';
import { facesIn } from '../subject';
import { matchVideo } from './match-video';
import type { OpenGallery } from './open';

export interface MatchFlags {
  gallery?: string;
  threshold?: number;
  falseMatchRate?: number;
  /** A file with what `calibrate --json` printed. */
  calibration?: string;
}

export async function loadCalibration(file: string | undefined): Promise<Calibration | undefined> {
  if (file === undefined) return undefined;
  const bytes = await readUserFile(file);
  const remedy = 'Save what "inferloom calibrate FOLDER --json" prints.';
  try {
    return readCalibration(parseJsonFile(bytes, 'The file', 'invalid-options', remedy));
  } catch (thrown) {
    throw locate(thrown, { file }, 'invalid-options', remedy);
  }
}

export async function openForMatching<Opened>(
  flags: MatchFlags,
  openGallery: OpenGallery<Opened>,
  mayBeNew = false,
): Promise<Opened> {
  const { gallery: file, threshold, falseMatchRate, calibration } = flags;
  if (file === undefined) {
    throw failure('invalid-options', 'There is no gallery for that threshold to apply to.', 'Add --gallery FILE.');
  }
  if (file === '') {
    throw failure(
      'invalid-options',
      '--gallery or INFERLOOM_GALLERY is empty.',
      'Give a file or a URL, or leave it unset.',
    );
  }
  // A mistyped path would open as an empty gallery, in which everyone is a stranger.
  if (!mayBeNew && !isDatabaseUrl(file)) await access(file).catch(throwFileError(file));
  return openGallery(file, { threshold, falseMatchRate, calibration: await loadCalibration(calibration) });
}

/** `run --gallery`: gives each face its `match`. */
export async function matchOutputs(flags: MatchFlags, openGallery: OpenGallery): Promise<RunHooks> {
  const gallery = await openForMatching(flags, openGallery);
  function transform(outputs: Record<string, unknown>): Record<string, unknown> {
    const faces = facesIn(outputs);
    const matches = gallery.identifyAll(faces);
    return { ...outputs, faces: faces.map((face, index) => ({ ...face, match: matches[index] })) };
  }
  return { transform, video: (_, results) => matchVideo(results, gallery, transform), close: () => gallery.close() };
}
