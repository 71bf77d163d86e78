import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import { digestOf, PIXEL_STEPS } from '../conformance/helpers.js';
import { FACE_MODELS, writeFixtures } from './fixtures';
import { FIXTURES } from './paths';
import { startServer } from './server';

const fixture = (name) => join(FIXTURES, name);

/** What Node gives, for every other runtime to equal. The oracle tests check these results themselves. */
async function writeReference() {
  const reference = { models: FACE_MODELS, faces: {}, pixels: {} };
  for (const [name, detector] of Object.entries({ main: FACE_MODELS.detector, blazeface: 'blazeface.json' })) {
    const pipeline = await createPipeline(
      faces({ detector: fixture(detector), embedder: fixture(FACE_MODELS.embedder) }),
    );
    reference.faces[name] = {};
    for (const photo of ['portrait.png', 'group.png', 'group.jpg']) {
      const { faces: found } = await pipeline.run({ image: fixture(photo) });
      reference.faces[name][photo] = found.map((face) => ({ ...face, embedding: [...face.embedding] }));
    }
    await pipeline.dispose();
  }
  const pipeline = await createPipeline(PIXEL_STEPS.config);
  for (const photo of PIXEL_STEPS.photos) {
    reference.pixels[photo] = await digestOf(await pipeline.run({ image: fixture(photo), ...PIXEL_STEPS.inputs }));
  }
  await pipeline.dispose();
  await writeFile(fixture('reference.json'), JSON.stringify(reference));
}

export default async function setUp() {
  // Playwright forces colour on its workers, and each Node that they start would warn of the clash.
  delete process.env.NO_COLOR;
  await writeFixtures();
  await writeReference();
  const [isolated, plain] = await Promise.all([startServer({ isolated: true }), startServer({ isolated: false })]);
  process.env.ISOLATED_ORIGIN = isolated.origin;
  process.env.PLAIN_ORIGIN = plain.origin;
  process.env.INFERLOOM_CACHE = fixture('cache');
  return async () => {
    isolated.close();
    plain.close();
    await rm(FIXTURES, { recursive: true, force: true });
  };
}
