import { mkdir } from 'node:fs/promises';
import { dirname, extname } from 'node:path';
import type { Image } from '@inferloom/core';
import { throwFileError } from '@inferloom/store/node/file-error';
import { nodeStore } from '@inferloom/store/node/files';
import { workingFolder } from '@inferloom/store/node/working-folder';
import { readFileOrUrl } from '@inferloom/store/plain-files';
import sharp from 'sharp';
import { rawOf } from '../node/paint';

const QUALITY = 90;

/** A cut-out often keeps its old background under its transparent pixels, where the pipeline sees only white. */
function clearHidden(pixels: Uint8ClampedArray): void {
  for (let at = 0; at < pixels.length; at += 4) if (pixels[at + 3] === 0) pixels.fill(255, at, at + 3);
}

/** Writes the upright picture as `edit` gives it. It goes through bare pixels, so no thumbnail or other metadata comes along. */
export async function editPicture(
  input: string,
  path: string,
  edit: (image: Image) => Image | Promise<Image>,
): Promise<void> {
  const source = await readFileOrUrl(nodeStore.resolve(input, workingFolder()), nodeStore, { remedy: 'Try again.' });
  // The pipeline has already decoded this file, and ignores a WebP's EXIF orientation.
  const { format, hasAlpha } = await sharp(source, { failOn: 'none' }).metadata().catch(throwFileError(input));
  const { data, info } = await sharp(source, { autoOrient: format !== 'webp', failOn: 'none' })
    .toColourspace('srgb')
    .ensureAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true })
    .catch(throwFileError(input));
  const pixels = new Uint8ClampedArray(data.buffer, data.byteOffset, data.length);
  if (hasAlpha) clearHidden(pixels);
  const edited = await edit({ width: info.width, height: info.height, data: pixels });
  const encoder = sharp(edited.data, { raw: rawOf(edited) });
  if (!hasAlpha) encoder.removeAlpha();
  const target = extname(path).slice(1).toLowerCase() as 'png' | 'jpeg' | 'webp';
  // A PNG with a quality would get a palette.
  encoder.toFormat(target, target === 'png' ? {} : { quality: QUALITY });
  await mkdir(dirname(path), { recursive: true }).catch(throwFileError(path));
  await encoder.toFile(path).catch(throwFileError(path));
}
