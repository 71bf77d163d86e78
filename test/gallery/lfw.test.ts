// With INFERLOOM_EVERY_PHOTO=1, this measures the figures of docs/gallery.md, and prints them.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { faces, similarity } from 'inferloom/faces';
import { calibrate, cluster, Matcher } from 'inferloom/gallery';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { fitTail } from '../../packages/faces/src/gallery/calibrate';
import { DATA, DLIB, IN_BULK, needs, YUNET } from '../support/paths';
import { describeWithFaceApi } from './face-api-descriptors';
import { openSet, pairwiseScore, split, subjectOf } from './lfw';

const LONG = { timeout: 1_800_000 };
const space = 'dlib-resnet';
const createMatcher = (rows) => new Matcher({ space }, rows);

const isWhole = process.env.INFERLOOM_EVERY_PHOTO === '1';
const everyNth = (photos, n) => photos.filter((_, index) => index % n === 0);
/** For the passes that would take minutes. */
const sampleOf = (photos) => everyNth(photos, isWhole ? 1 : 4);

function report(title, figures) {
  console.log(title, JSON.stringify(figures));
  return figures;
}

/** Each photo's subject, after a change that leaves the picture `side` pixels square. */
async function embed(photos, change = (picture) => picture, side = 250) {
  const pipeline = await createPipeline(faces({ detector: YUNET, embedder: DLIB }), IN_BULK);
  const found = [];
  for (const { name, file } of photos) {
    const data = await change(sharp(file)).raw().toBuffer();
    const face = subjectOf((await pipeline.run({ image: { width: side, height: side, data } })).faces, side);
    if (face) found.push({ ...face, name, file });
  }
  await pipeline.dispose();
  return found;
}

let embedded: ReturnType<typeof embed> | undefined;
async function lfw(context) {
  needs(context, 'data', 'slow');
  const root = join(DATA, 'lfw/images');
  const photosOf = (name) => readdirSync(join(root, name)).map((file) => ({ name, file: join(root, name, file) }));
  embedded ??= embed(readdirSync(root).flatMap(photosOf));
  return split(await embedded);
}

function expectBuiltIn(calibration, digits = 3) {
  const rows = Array.from({ length: 500 }, (_, id) => ({ id, name: 'a', embedding: new Float32Array(128).fill(1) }));
  expect(createMatcher(rows).threshold).toBeCloseTo(new Matcher({ space, calibration }, rows).threshold, digits);
}

const flaggedShare = (found) => found.filter(({ quality }) => quality.flags.length > 0).length / found.length;

test("dlib's built-in thresholds are those that the held-out people give", LONG, async (context) => {
  const { calibration } = await lfw(context);
  expectBuiltIn(report('calibration', calibrate(calibration)));
});

test(
  'P24: with 50 and 500 enrolled, about 1% of strangers get a name, sharp, blurred or tiny',
  LONG,
  async (context) => {
    const { scored: enrolled } = await lfw(context);
    expect(report('flagged', flaggedShare(enrolled))).toBeLessThan(0.02);
    const poor = {
      blurred: await embed(sampleOf(enrolled), (picture) => picture.blur(4)),
      tiny: await embed(sampleOf(enrolled), (picture) => picture.resize(54), 54),
    };
    for (const [kind, probes] of Object.entries(poor)) {
      expect(report(`${kind}: flagged, of ${probes.length}`, flaggedShare(probes))).toBeGreaterThan(0.95);
    }
    for (const people of [50, 500]) {
      for (const [kind, probes] of Object.entries({ sharp: enrolled, ...poor })) {
        const figures = report(`${people}, ${kind}`, openSet(createMatcher, { enrolled, probes, people, draws: 300 }));
        expect.soft(figures.strangersNamed).toBeLessThan(0.0125);
        if (kind === 'sharp') expect.soft(figures.right).toBeGreaterThan(0.5);
      }
    }
  },
);

test('clustering reaches a pairwise F-score of 0.85', LONG, async (context) => {
  const { scored } = await lfw(context);
  expect(report('clustering', pairwiseScore(cluster(scored))).f).toBeGreaterThan(0.85);
});

test("face-api's own descriptors match our probes at our own thresholds", LONG, async (context) => {
  const { calibration, scored: probes } = await lfw(context);
  const strangers = (await describeWithFaceApi(sampleOf(calibration))).flatMap(({ name, embedding }) =>
    calibration.filter((probe) => probe.name !== name).map((probe) => similarity(probe.embedding, embedding)),
  );
  const measured = report('face-api calibration', fitTail(Float32Array.from(strangers).sort()));
  expectBuiltIn({ space, ...measured }, isWhole ? 3 : 2);
  const oneEach = [...new Map(probes.map((face) => [face.name, face])).values()];
  const enrolled = await describeWithFaceApi(sampleOf(everyNth(oneEach, 3)));
  for (const people of isWhole ? [50, 200] : [40]) {
    const figures = report(`face-api, ${people}`, openSet(createMatcher, { enrolled, probes, people, draws: 300 }));
    expect.soft(figures.strangersNamed).toBeLessThan(0.0125);
  }
});
