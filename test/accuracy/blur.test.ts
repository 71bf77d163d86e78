// Blurring must leave no face that a gallery can name, though the gallery holds those very faces.
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { hideBoxes } from 'inferloom/draw';
import { faces, similarity } from 'inferloom/faces';
import { openGallery } from 'inferloom/gallery';
import { readVideo } from 'inferloom/video';
import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';
import { run } from '../support/commands';
import { CLI, DATA, IN_BULK, needs, SFACE, YUNET } from '../support/paths';
import { scratchFolder } from '../support/scratch';

async function finder() {
  const pipeline = await createPipeline(faces({ detector: YUNET, embedder: SFACE }), IN_BULK);
  onTestFinished(() => pipeline.dispose());
  return async (image) => (await pipeline.run({ image })).faces;
}

/** Embeds the picture where the faces were, whether or not a detector would still find them. */
async function embedder() {
  const steps = {
    crop: { use: 'faces.align', with: { model: 'embedder' }, in: { image: 'image', landmarks: 'landmarks' } },
    vector: { use: 'faces.embed', with: { model: 'embedder' }, in: { image: 'crop.image' } },
  };
  const inputs = { image: 'image', landmarks: [{ x: 'number', y: 'number' }] };
  const config = { inputs, models: { embedder: SFACE }, steps, outputs: { embedding: 'vector.embedding' } };
  const pipeline = await createPipeline(config, IN_BULK);
  onTestFinished(() => pipeline.dispose());
  return async (image, { landmarks }) => (await pipeline.run({ image, landmarks })).embedding;
}

/** OpenCV's threshold for one pair of SFace's embeddings, which is below any that a gallery uses. */
const SAME_PERSON = 0.363;

test('a blurred face of 20 to 600 px no longer matches itself', async (context) => {
  needs(context, 'data');
  const [find, embed] = [await finder(), await embedder()];
  for (const name of ['edward_lu', 'peggy_whitson', 'stephanie_wilson']) {
    const path = join(DATA, `crews/people/${name}/portrait.jpg`);
    const [[original], { width }] = [await find(path), await sharp(path).metadata()];
    for (const size of [20, 60, 600]) {
      const scale = size / original.box.width;
      const scaled = sharp(path).resize(Math.round(width * scale));
      const { data, info } = await scaled.ensureAlpha().raw().toBuffer({ resolveWithObject: true });
      const image = { width: info.width, height: info.height, data: new Uint8ClampedArray(data) };
      const box = Object.fromEntries(Object.entries(original.box).map(([key, value]) => [key, value * scale]));
      const face = { box, landmarks: original.landmarks.map(({ x, y }) => ({ x: x * scale, y: y * scale })) };
      expect(similarity(original.embedding, await embed(image, face))).toBeGreaterThan(SAME_PERSON);
      hideBoxes(image, [face]);
      expect(similarity(original.embedding, await embed(image, face)), `${name}, ${size} px`).toBeLessThan(SAME_PERSON);
    }
  }
});

test('run tracks and names the people of a clip, and after --blur nobody is named', async (context) => {
  needs(context, 'data', 'ffmpeg');
  const [folder, find] = [scratchFolder(context), await finder()];
  const name = 'head-pose-face-detection-female-and-male.gif';
  const gallery = await openGallery(join(folder, 'people.json'));
  for await (const { image } of readVideo(join(DATA, 'video', name))) {
    const [left, right] = (await find(image)).sort((a, b) => a.box.x - b.box.x);
    await Promise.all([gallery.enrol('Left', left), gallery.enrol('Right', right)]);
    break;
  }
  await gallery.close();
  async function facesOf(...args) {
    const models = ['--model', `detector=${YUNET}`, '--model', `embedder=${SFACE}`, '--threads', '1'];
    const flags = [...models, '--gallery', 'people.json', '--json'];
    const { stdout } = await run(folder, process.execPath, CLI, 'run', 'faces', ...args, ...flags);
    return stdout.match(/.+/g).map((line) => JSON.parse(line).outputs.faces);
  }
  const before = await facesOf(join(DATA, 'video', name), '--blur', 'out');
  const named = new Set(before.flat().flatMap(({ id, match }) => (match ? `${id} ${match.name}` : [])));
  expect([before.length, named.size, [...named].join()]).toEqual([
    56,
    2,
    expect.stringMatching(/Left.*Right|Right.*Left/),
  ]);
  const after = await facesOf(join('out', name), '--no-track');
  expect([after.length, after.flat().filter(({ match }) => match)]).toEqual([56, []]);
});
