import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createPipeline } from 'inferloom';
import { expect, test } from 'vitest';
import { largestDifference } from '../../../../test/oracles/vision/tools';
import { needs } from '../../../../test/support/paths';
import { configPlatform } from '../../../node/src/config-platform';
import { openConfig } from '../../../runtime/src/service/open-config';
import { translateOne } from '../src/load/translate';
import { FACE_DATA, faceRecognition, PHOTOS, TOLERANCES } from './faces';
import { scratch } from './scratch';
import { configOf } from './support';

const { folder } = scratch();
let made: ReturnType<typeof faceRecognition> | undefined;

function setUp(context) {
  needs(context, 'data', 'python', 'slow');
  made ??= faceRecognition(folder);
  return made.catch((error) => {
    if (error.code === 'download-failed') context.skip(`needs the hub: ${error.reason}`);
    throw error;
  });
}

async function open(context, config, options = {}) {
  const pipeline = await createPipeline(config, options);
  context.onTestFinished(() => pipeline.dispose());
  return pipeline;
}

test.for(['auto', 'wasm'])(
  'detect, crop and embed give what OpenVINO and OpenCV give, for no face, one and several: %s',
  { timeout: 180_000 },
  async (backend, context) => {
    const { config, expected } = await setUp(context);
    const pipeline = await open(context, config, { backend });
    for (const [index, { path, faces }] of PHOTOS.entries()) {
      const outputs = await pipeline.run({ input_images: [readFileSync(path)] });
      expect(outputs.face_tokens.shape).toEqual([faces, 1, 512]);
      for (const [name, { shape, data }] of Object.entries(expected[index])) {
        expect(outputs[name].shape, name).toEqual(shape);
        expect(largestDifference(outputs[name].data, data), name).toBeLessThanOrEqual(TOLERANCES[name]);
      }
    }
  },
);

test('its metadata is what a real OVMS answered', async (context) => {
  const { config } = await setUp(context);
  const request = { config, base: pathToFileURL(folder).href, modules: [], options: {} };
  const { servable } = await translateOne(await openConfig(request, configPlatform));
  const { modelSpec, metadata } = JSON.parse(readFileSync(join(FACE_DATA, 'tfs-metadata.json'), 'utf8'));
  expect([servable.name, servable.version]).toEqual([modelSpec.name, Number(modelSpec.version)]);
  for (const side of ['inputs', 'outputs']) {
    const theirs = Object.values(metadata.signature_def.signatureDef.serving_default[side]).map(
      ({ name, dtype, tensorShape }) => ({
        name,
        type: { DT_FLOAT: 'float32' }[dtype],
        shape: tensorShape.dim.map(({ size }) => Number(size)),
      }),
    );
    expect(servable[side]).toMatchObject(theirs.sort((a, b) => a.name.localeCompare(b.name)));
  }
});

test('O7: with batch_size 2, one picture sent twice has equal boxes under the ids 0 and 1', async (context) => {
  const { models } = await setUp(context);
  const pipeline = await open(
    context,
    configOf({ faces: { base_path: models.detector, batch_size: 2, layout: 'NHWC:NCHW' } }),
  );
  const { path, faces } = PHOTOS.at(-1);
  const { output } = await pipeline.run({ input_images: [path, path] });
  expect(output.shape).toEqual([1, 1, 400, 7]);
  const rows = Array.from({ length: 400 }, (_, row) => [...output.data.subarray(7 * row, 7 * row + 7)]);
  const used = rows.slice(
    0,
    rows.findIndex(([id]) => id === -1),
  );
  const boxesOf = (image) => used.filter(([id]) => id === image).flatMap(([, ...rest]) => rest);
  expect(used.length).toBeGreaterThanOrEqual(2 * faces);
  expect(used.length).toBe(rows.filter(([, , score]) => score > 0).length);
  expect(largestDifference(boxesOf(0), boxesOf(1))).toBeLessThan(1e-5);
});
