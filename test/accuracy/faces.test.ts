import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import { classify } from 'inferloom/vision';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { cosine, largestDifference } from '../oracles/vision/tools';
import { DATA, DLIB, groupPhoto, IN_BULK, MODEL_CACHE, needs, SFACE, YUNET } from '../support/paths';
import { threeFaces } from '../support/pictures';
import { detectionScore, overlap } from './score';

process.env.INFERLOOM_CACHE = MODEL_CACHE;

const CREW = join(DATA, 'crews/groups/sts-106.jpg');
const PORTRAIT = join(DATA, 'crews/people/edward_lu/portrait.jpg');
const DETECTOR_ALONE = {
  inputs: { image: 'image' },
  models: { detector: YUNET },
  steps: { found: { use: 'faces.detect', with: { model: 'detector' }, in: { image: 'image' } } },
  outputs: { faces: 'found.faces' },
};

/** A pipeline that ends with the test, which is skipped if the hub does not serve its models. */
async function open(context, config, options = {}) {
  const pipeline = await createPipeline(config, options).catch((error) => {
    if (error.code === 'download-failed') context.skip(`needs the hub: ${error.reason}`);
    throw error;
  });
  context.onTestFinished(() => pipeline.dispose());
  return pipeline;
}

async function finder(context, config) {
  const pipeline = await open(context, config, IN_BULK);
  return async (image) => (await pipeline.run({ image })).faces;
}

/** A box, after its picture is scaled and then moved. */
function moved({ x, y, width, height }, scale, { left = 0, top = 0 } = {}) {
  return { x: left + x * scale, y: top + y * scale, width: width * scale, height: height * scale };
}

test('WIDER: a recall of 80% at a precision of 89%', { timeout: 300_000 }, async (context) => {
  needs(context, 'data', 'slow');
  const find = await finder(context, DETECTOR_ALONE);
  const labels = JSON.parse(readFileSync(join(DATA, 'wider/boxes.json'), 'utf8'));
  const photos = Object.entries(labels).map(async ([name, boxes]) => ({
    labelled: boxes.map(([x, y, width, height]) => ({ x, y, width, height })),
    found: (await find(join(DATA, 'wider/images', name))).map(({ box }) => box),
  }));
  const { recall, precision } = detectionScore(await Promise.all(photos));
  await context.annotate(`recall ${recall}%, precision ${precision}%`);
  expect(recall).toBeGreaterThanOrEqual(80);
  expect(precision).toBeGreaterThanOrEqual(89);
});

test('the crew of STS-106 has seven faces', async (context) => {
  needs(context, 'data');
  const find = await finder(context, DETECTOR_ALONE);
  expect(await find(CREW)).toHaveLength(7);
});

test('a face that fills the picture is found once, at 112, 600 and 3000 px', async (context) => {
  needs(context, 'data');
  const find = await finder(context, DETECTOR_ALONE);
  const portrait = await sharp(PORTRAIT, { autoOrient: true }).resize(600).png().toBuffer();
  const [{ box }] = await find(portrait);
  const side = Math.round(1.2 * Math.max(box.width, box.height));
  const [left, top] = [box.x + (box.width - side) / 2, box.y + (box.height - side) / 2].map(Math.round);
  const square = await sharp(portrait).extract({ left, top, width: side, height: side }).toBuffer();
  const inSquare = moved(box, 1, { left: -left, top: -top });
  for (const length of [112, 600, 3000]) {
    const found = await find(await sharp(square).resize(length).jpeg({ quality: 95 }).toBuffer());
    expect(found, `${length} px`).toHaveLength(1);
    expect(overlap(found[0].box, moved(inSquare, length / side)), `${length} px`).toBeGreaterThan(0.7);
  }
});

test('faces of about 30 px are found in the corners of a picture of 4000×3000', async (context) => {
  needs(context, 'data');
  const find = await finder(context, DETECTOR_ALONE);
  const [large, small] = await Promise.all([660, 330].map((width) => sharp(CREW).resize(width).png().toBuffer()));
  const crew = await find(large);
  const places = [21, 3650].flatMap((left) => [25, 2600].map((top) => ({ input: small, left, top })));
  const labelled = places.flatMap((place) => crew.map(({ box }) => moved(box, 0.5, place)));
  expect(labelled).toHaveLength(28);
  expect(labelled.reduce((sum, { width }) => sum + width, 0) / 28).toBeLessThan(33);

  const wall = sharp({ create: { width: 4000, height: 3000, channels: 3, background: '#8090a0' } });
  const found = (await find(await wall.composite(places).jpeg({ quality: 95 }).toBuffer())).map(({ box }) => box);
  const { recall, precision } = detectionScore([{ labelled, found }]);
  await context.annotate(`recall ${recall}%, precision ${precision}%`);
  expect(recall).toBeGreaterThanOrEqual(90);
  expect(precision).toBeGreaterThanOrEqual(85);
});

/** The outputs of onnxruntime-node, then those of the compiled engine on two threads. */
async function onBothEngines(context, config, image) {
  const outputs = [];
  for (const [backend, engine] of Object.entries({ cpu: 'onnxruntime-node', wasm: 'compiled' })) {
    const pipeline = await open(context, config, { backend, threads: 2 });
    for (const model of Object.values(pipeline.backend.models)) expect(model).toMatchObject({ engine, threads: 2 });
    outputs.push(await pipeline.run({ image }));
  }
  return outputs;
}

test.for([
  ["dlib's ResNet", DLIB, 0.99999],
  // The compiler runs it in integers, and onnxruntime-node in floats.
  ['SFace', SFACE, 0.99],
])('compiled, YuNet and %s give what onnxruntime-node gives', async ([, embedder, leastCosine], context) => {
  needs(context, 'data');
  const config = faces({ detector: YUNET, embedder });
  const [expected, found] = await onBothEngines(context, config, await threeFaces());
  expect(found.faces).toHaveLength(3);
  expect(expected.faces).toHaveLength(3);
  for (const [i, { box, score, embedding }] of found.faces.entries()) {
    expect(largestDifference(Object.values(box), Object.values(expected.faces[i].box))).toBeLessThan(0.01);
    expect(score).toBeCloseTo(expected.faces[i].score, 4);
    expect(cosine(embedding, expected.faces[i].embedding)).toBeGreaterThan(leastCosine);
  }
});

test('compiled, ResNet-50 gives what onnxruntime-node gives', { timeout: 300_000 }, async (context) => {
  const [expected, found] = await onBothEngines(context, classify({ topK: 10 }), groupPhoto(2));
  expect(found.labels.map(({ label }) => label)).toEqual(expected.labels.map(({ label }) => label));
  const ratios = found.labels.map(({ score }, i) => score / expected.labels[i].score);
  expect(largestDifference(ratios, Array(10).fill(1))).toBeLessThan(0.001);
});

test('the default YuNet and SFace, from the hub, tell people apart', { timeout: 300_000 }, async (context) => {
  const find = await finder(context, faces());
  const picture = await threeFaces();
  const found = await find(picture);
  const mirrored = await find(await sharp(picture).flop().modulate({ brightness: 0.8 }).toBuffer());
  expect(found.map(({ space }) => space)).toEqual(['sface', 'sface', 'sface']);
  const people = found.toSorted((a, b) => a.box.x - b.box.x);
  const again = mirrored.toSorted((a, b) => b.box.x - a.box.x);
  // SFace's authors take a cosine of 0.363 or more for one person.
  const isSame = people.map((a) => again.map((b) => cosine(a.embedding, b.embedding) >= 0.363));
  expect(isSame).toEqual([0, 1, 2].map((row) => [0, 1, 2].map((column) => row === column)));
});
