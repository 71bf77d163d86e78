// From the paths on the command line to the files to run.

import { stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { failure, type InferloomError, quoted } from '@inferloom/core';
import { walkFolder } from './folders';
import { plural, printNotices } from './terminal';
import { hasVideoName, isAnimatedGif, isVideoFile, mediaTypesOf } from './videos';

export interface InputFile {
  /** The path, starting as the user typed it. */
  input: string;
  /** The part below the folder that was named. */
  name: string;
  error?: InferloomError;
  isVideo?: boolean;
}

/** Which videos are listed. `named` takes those of a folder too, if it has no pictures. */
type Videos = 'none' | 'named' | 'all';

// Formats that cannot be decoded are listed too, so that each is reported.
const IMAGE = /\.(jpe?g|jpe|jf?if|jfi|mpo|a?png|webp|gif|avif|tiff?|hei[cf]|hif|bmp|jxl|jp2)$/i;
/** Refused by name: most are TIFF files whose first image is a thumbnail, which would decode without an error. */
const RAW_PHOTO = /\.(arw|cr[23w]|dng|nef|nrw|orf|pef|raf|rw2|srw)$/i;
const inOrder = new Intl.Collator('en', { numeric: true }).compare;

/** The files that are named, and those at any depth in the folders that are. `skipped` folders are not entered. */
export async function listInputs(
  paths: string[],
  takesImage: boolean,
  skipped: string[] = [],
  videos: Videos = 'none',
): Promise<InputFile[]> {
  const files: InputFile[][] = [];
  for (const input of paths) {
    const isFolder = (await stat(input).catch(() => undefined))?.isDirectory();
    const isVideo = !isFolder && takesImage && videos !== 'none' && (await isVideoFile(input));
    files.push(
      isFolder
        ? await listFolder(input, takesImage, skipped, takesImage ? videos : 'none')
        : [{ input, name: basename(input), isVideo }],
    );
  }
  const raw = failure(
    'invalid-image',
    "The file is a camera's raw photo, which cannot be decoded here.",
    'Export it as JPEG.',
  );
  return files.flat().map((file) => (takesImage && RAW_PHOTO.test(file.name) ? { ...file, error: raw } : file));
}

async function listFolder(
  folder: string,
  takesImage: boolean,
  skipped: string[],
  videos: Videos,
): Promise<InputFile[]> {
  const entries = (await walkFolder(folder, skipped)).sort((a, b) => inOrder(a.name, b.name));
  const found: InputFile[] = [];
  const others: string[] = [];
  for (const { name, error, isFile } of entries) {
    const input = join(folder, name);
    const isVideo = videos === 'all' && (hasVideoName(name) || (await isAnimatedGif(input)));
    const isWanted = takesImage
      ? IMAGE.test(name) || RAW_PHOTO.test(name) || (!error && (await hasImageSignature(input)))
      : /\.json$/i.test(name);
    if (isWanted || isVideo || !isFile) found.push({ input, name, error, isVideo });
    else others.push(name);
  }
  const skipsVideos = videos === 'named' && others.some(hasVideoName);
  if (found.length === 0 && skipsVideos) return listFolder(folder, takesImage, skipped, 'all');
  const wanted = videos === 'all' ? 'pictures or videos' : takesImage ? 'pictures' : 'JSON files';
  if (found.length === 0)
    return [
      { input: folder, name: folder, error: failure('file-error', `The folder has no ${wanted}.`, 'Check the path.') },
    ];
  if (others.length > 0)
    printNotices([
      `${folder}: Only ${wanted} are read, which leaves out ${plural(others.length, 'file')}: ${quoted(others)}.${skipsVideos ? ' Add --videos to read the videos.' : ''}`,
    ]);
  return found;
}

const hasImageSignature = async (path: string): Promise<boolean> =>
  (await mediaTypesOf(path)).some((type) => /^image\/(jpeg|png|webp|gif|avif|hei[cf])$/.test(type));
