// The faces of LFW's photos, as they are and made poor.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import sharp from 'sharp';
import { DATA, IN_BULK, YUNET } from '../support/paths';
import { pixelsOf } from '../support/spoil';
import { subjectOf } from './lfw';

export const isWhole = process.env.INFERLOOM_EVERY_PHOTO === '1';
export const everyNth = (photos, n) => photos.filter((_, index) => index % n === 0);
/** For the passes that would take minutes. */
export const sampleOf = (photos, n) => everyNth(photos, isWhole ? 1 : n);

export function lfwPhotos() {
  const root = join(DATA, 'lfw/images');
  const photosOf = (name) => readdirSync(join(root, name)).map((file) => ({ name, file: join(root, name, file) }));
  return readdirSync(root).flatMap(photosOf);
}

/** Each photo's subject, if it is found. `spoil` is one of `SPOILERS`, for photos that have been through here. */
export async function subjectsOf(photos, embedder, { spoil = (picture) => picture, ...options } = {}) {
  const pipeline = await createPipeline(faces({ detector: YUNET, embedder }), { ...IN_BULK, ...options });
  const found = [];
  for (const [index, photo] of photos.entries()) {
    const image = await pixelsOf(await spoil(sharp(photo.file), photo, index));
    const face = subjectOf((await pipeline.run({ image })).faces, image.width);
    if (face) found.push({ ...face, name: photo.name, file: photo.file });
  }
  await pipeline.dispose();
  return found;
}

export function report(title, figures) {
  console.log(title, JSON.stringify(figures));
  return figures;
}
