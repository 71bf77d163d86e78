import { access, readFile } from 'node:fs/promises';
import { failure, locate } from '@inferloom/core';
import { parseJsonFile } from '@inferloom/core/text-file';
import { type Calibration, type Gallery, openGallery } from '@inferloom/node/gallery/index';
import { fileError } from '@inferloom/store/node/files';
import { readCalibration } from '../gallery/options';
import { facesIn } from './find-faces';

export interface MatchFlags {
  gallery?: string;
  threshold?: number;
  falseMatchRate?: number;
  /** A file with what `calibrate --json` printed. */
  calibration?: string;
}

export async function loadCalibration(file: string | undefined): Promise<Calibration | undefined> {
  if (file === undefined) return undefined;
  const bytes = await readFile(file).catch((thrown) => Promise.reject(fileError(file, thrown)));
  const remedy = 'Save what "inferloom calibrate FOLDER --json" prints.';
  try {
    return readCalibration(parseJsonFile(bytes, 'The file', 'invalid-options', remedy));
  } catch (thrown) {
    throw locate(thrown, { file }, 'invalid-options', remedy);
  }
}

export async function openForMatching(flags: MatchFlags): Promise<Gallery | undefined> {
  const { gallery: file, threshold, falseMatchRate, calibration } = flags;
  if (file === undefined) {
    if ((threshold ?? falseMatchRate ?? calibration) === undefined) return undefined;
    throw failure('invalid-options', 'There is no gallery for that threshold to apply to.', 'Add --gallery FILE.');
  }
  // A mistyped path would open as an empty gallery, in which everyone is a stranger.
  await access(file).catch((thrown) => Promise.reject(fileError(file, thrown)));
  return openGallery(file, { threshold, falseMatchRate, calibration: await loadCalibration(calibration) });
}

export function withMatches(outputs: Record<string, unknown>, gallery: Gallery): Record<string, unknown> {
  const faces = facesIn(outputs);
  const matches = gallery.identifyAll(faces);
  return { ...outputs, faces: faces.map((face, place) => ({ ...face, match: matches[place] })) };
}
