import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { createPipeline } from 'inferloom';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { DLIB, groupPhoto } from '../../support/paths';
import { largestDifference } from './tools';

/** Its browser bundle, which holds TensorFlow.js and so needs no native package. */
async function loadFaceApi() {
  const require = createRequire(import.meta.url);
  const source = readFileSync(require.resolve('@vladmandic/face-api/dist/face-api.js'), 'utf8');
  // It is told that it is in a worker, since its Node parts are stubs.
  const api = new Function('process', 'WorkerGlobalScope', `${source}\nreturn faceapi;`)(undefined, class {});
  api.env.setEnv({ Canvas: class {}, Image: class {}, Video: class {} });
  await api.tf.setBackend('cpu');
  const load = api.tf.io.weightsLoaderFactory((paths) =>
    paths.map((path) => new Uint8Array(readFileSync(path)).buffer),
  );
  api.nets.faceRecognitionNet.loadFromWeightMap(await load(JSON.parse(readFileSync(DLIB, 'utf8')), dirname(DLIB)));
  return api;
}

test("face-api.js's weights give the descriptor that face-api itself gives", async (context) => {
  const data = await sharp(groupPhoto(1)).resize(150, 150).raw().toBuffer();
  const api = await loadFaceApi();
  const expected = await api.computeFaceDescriptor(api.tf.tensor3d(Float32Array.from(data), [150, 150, 3]));

  const pipeline = await createPipeline({
    inputs: { image: 'image' },
    models: { dlib: DLIB },
    steps: { face: { use: 'faces.embed', with: { model: 'dlib', normalise: false }, in: { image: 'image' } } },
    outputs: { embedding: 'face.embedding' },
  });
  context.onTestFinished(() => pipeline.dispose());
  const { embedding } = await pipeline.run({ image: { width: 150, height: 150, data } });
  expect(expected).toHaveLength(128);
  expect(largestDifference(embedding, expected)).toBeLessThan(1e-5);
});
