// Models that others have published, against LiteRT.js.
import { readFileSync } from 'node:fs';
import { unzipSync } from 'fflate';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { schedule } from '../../../packages/compiler/src/schedule/schedule';
import { engineFor, optimised, TARGETS } from '../../../packages/compiler/test/support';
import { readModel } from '../../../packages/formats/src/read-model';
import { FACE_TASK, groupPhoto, needs, SELFIE } from '../../support/paths';
import { seeded, uniform } from '../../support/random';
import { expectOutputs, runOnce } from '../openvino/run';
import { modelFiles } from '../vision/tools';
import { runLiteRt } from './litert';

async function inputFor(port) {
  const shape = port.shape.map((length) => length ?? 1);
  if (shape.length !== 4) return { type: 'float32', shape, data: uniform(seeded(1), shape[1] * shape[2], 0, 256) };
  const pixels = await sharp(groupPhoto(1)).resize(shape[2], shape[1]).raw().toBuffer();
  return { type: 'float32', shape, data: Float32Array.from(pixels, (pixel) => pixel / 255) };
}

async function expectAsLiteRt(bytes, { runnable }) {
  const input = await inputFor(runnable.inputs[0]);
  const results = await runLiteRt(bytes, input);
  const expected = Object.fromEntries(runnable.outputs.map(({ name }, at) => [name, results[at]]));
  for (const [label, engine] of Object.entries({ compiler: engineFor(TARGETS.plain), onnxruntime: optimised }))
    expectOutputs(await runOnce(engine, runnable, { [runnable.inputs[0].name]: input }), expected, 2e-4, label);
  const { work } = await schedule(runnable);
  expect(work.computed, 'the work of reference operators').toBeLessThan(work.multiplyAdds / 5000);
}

test("MediaPipe's selfie segmenter, with its custom operator", async () => {
  const bytes = readFileSync(SELFIE);
  await expectAsLiteRt(bytes, await readModel(modelFiles(bytes), {}));
});

test.for(['face_detector', 'face_landmarks_detector', 'face_blendshapes'])('%s of a .task', async (name, context) => {
  needs(context, 'data');
  const bytes = readFileSync(FACE_TASK);
  const read = await readModel(modelFiles(bytes), { graph: { tags: [name] }, preprocessing: true });
  await expectAsLiteRt(unzipSync(bytes)[`${name}.tflite`], read);
  // As MediaPipe documents them: -1 to 1 for the detector, and 0 to 1 for the mesh.
  const published = { face_detector: [[127.5], [127.5]], face_landmarks_detector: [[0], [255]] }[name];
  expect(read.preprocessing && [read.preprocessing.mean, read.preprocessing.scale]).toEqual(published);
});
