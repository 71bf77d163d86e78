// Tells videos from pictures, among the files that a command is given.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';

const VIDEO = /\.(mp4|m4v|mov|qt|mkv|webm|avi|mts|m2ts|mpe?g|vob|wmv|asf|flv|ogv|3g[p2]|mxf|dv|y4m|h26[45]|hevc)$/i;

export const hasVideoName = (path: string): boolean => VIDEO.test(path);

/** Browsers and chat programs save files with no extension or an unusual one, so the first bytes decide. */
export async function mediaTypesOf(path: string): Promise<string[]> {
  const { filetypemime } = await import('magic-bytes.js');
  const start = await buffer(createReadStream(path, { end: 63 })).catch(() => undefined);
  return start ? filetypemime(start) : [];
}

export async function isAnimatedGif(path: string): Promise<boolean> {
  if (!/\.gif$/i.test(path) || !(await stat(path).catch(() => undefined))?.isFile()) return false;
  const { default: sharp } = await import('sharp');
  const { format, pages = 1 } = await sharp(path)
    .metadata()
    .catch(() => ({ format: '', pages: 1 }));
  return format === 'gif' && pages > 1;
}

/** For a file that the user named. In a folder, `.ts` is more often TypeScript. */
export async function isVideoFile(path: string): Promise<boolean> {
  if (hasVideoName(path) || /\.ts$/i.test(path) || (await isAnimatedGif(path))) return true;
  // The first bytes of a pipe would be lost to its reader.
  if (!(await stat(path).catch(() => undefined))?.isFile()) return false;
  const types = await mediaTypesOf(path);
  return (
    types.length > 0 &&
    types.every((type) => !type.startsWith('image/')) &&
    types.some((type) => type.startsWith('video/'))
  );
}
