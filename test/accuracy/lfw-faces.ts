// The faces of LFW's photos, as they are and made poor.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import { Matcher } from 'inferloom/gallery';
import sharp from 'sharp';
import { afterAll, expect } from 'vitest';
import { DATA, IN_BULK, YUNET } from '../support/paths';
import { pixelsOf, SPOILERS } from '../support/spoil';
import { openSet, subjectOf } from './lfw';

export const isWhole = process.env.INFERLOOM_EVERY_PHOTO === '1';
export const everyNth = (photos, n) => photos.filter((_, index) => index % n === 0);
/** For the passes that would take minutes. */
export const sampleOf = (photos, n) => everyNth(photos, isWhole ? 1 : n);

export function lfwPhotos() {
  const root = join(DATA, 'lfw/images');
  const photosOf = (name) => readdirSync(join(root, name)).map((file) => ({ name, file: join(root, name, file) }));
  return readdirSync(root).flatMap(photosOf);
}

const pipelines = new Map();
afterAll(() => Promise.all([...pipelines.values()].map((pipeline) => pipeline.dispose())));

/** Passes share a pipeline, since a new one takes as long to warm up as a hundred photos take. */
async function pipelineFor(embedder, options) {
  const key = JSON.stringify([embedder, options]);
  if (!pipelines.has(key))
    pipelines.set(key, await createPipeline(faces({ detector: YUNET, embedder }), { ...IN_BULK, ...options }));
  return pipelines.get(key);
}

/** Each photo's subject, if it is found. `spoil` is one of `SPOILERS`, for photos that have been through here. */
export async function subjectsOf(photos, embedder, { spoil = (picture) => picture, ...options } = {}) {
  const pipeline = await pipelineFor(embedder, options);
  const found = [];
  for (const [index, photo] of photos.entries()) {
    const image = await pixelsOf(await spoil(sharp(photo.file), photo, index));
    const face = subjectOf((await pipeline.run({ image })).faces, image.width);
    if (face) found.push({ ...face, name: photo.name, file: photo.file });
  }
  return found;
}

export function report(title, figures) {
  console.log(title, JSON.stringify(figures));
  return figures;
}

export const matcherOf = (space) => (rows) => new Matcher({ space }, rows);

export function expectBuiltIn(calibration, digits = 3) {
  const { space } = calibration;
  const rows = Array.from({ length: 500 }, (_, id) => ({ id, name: 'a', embedding: new Float32Array(128).fill(1) }));
  expect(matcherOf(space)(rows).threshold).toBeCloseTo(new Matcher({ space, calibration }, rows).threshold, digits);
}

const FLAG_OF = { masked: 'covered', 'eyes covered': 'covered' };

/** Probes with poor copies of the photos. They must get their flag, and strangers a name at no more than the stated rate. */
export async function expectFewStrangersNamed(enrolled, embedder, kind, options = {}) {
  const probes = await subjectsOf(everyNth(enrolled, isWhole ? 2 : 12), embedder, {
    ...options,
    spoil: SPOILERS[kind],
  });
  const flagged = probes.filter(({ quality }) => quality.flags.includes(FLAG_OF[kind] ?? kind));
  expect(report(`${kind}: flagged, of ${probes.length}`, flagged.length / probes.length)).toBeGreaterThan(0.93);
  for (const people of [50, 500]) {
    const figures = openSet(matcherOf(enrolled[0].space), { enrolled, probes, people, draws: isWhole ? 300 : 100 });
    // In a sample of a hundred, one look-alike moves the rate by up to a point.
    expect.soft(report(`${people}, ${kind}`, figures).strangersNamed).toBeLessThan(isWhole ? 0.01 : 0.015);
  }
}
