import { execFile } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { largestDifference } from '../../../../test/oracles/vision/tools';
import { GO_RUN, needs, PYTHON, ROOT, TRITON_PYTHON } from '../../../../test/support/paths';
import { FACE_DATA, faceRecognition, PHOTOS, TOLERANCES } from './faces';
import { scratch } from './scratch';
import { startFor, startOvms } from './serving';

const NAME = 'multiple_face_recognition';
const LONG = { timeout: 600_000 };
const PATHS = PHOTOS.map(({ path }) => path);
const { folder } = scratch();
const run = async (program, args, cwd = import.meta.dirname) =>
  (await promisify(execFile)(program, args, { cwd, maxBuffer: 2 ** 28 })).stdout;
const theirMetadata = () => JSON.parse(readFileSync(join(FACE_DATA, 'tfs-metadata.json'), 'utf8'));

let starting: ReturnType<typeof start> | undefined;
async function start() {
  const made = await faceRecognition(folder);
  return {
    ...made,
    server: await startOvms(['--config_path', made.config, '--workers', '1', '--timeout-ms', '120000']),
  };
}
afterAll(async () => (await starting?.catch(() => {}))?.server.end());

function setUp(context, ...more) {
  needs(context, 'slow', 'data', 'python', ...more);
  starting ??= start();
  return starting.catch((error) => {
    if (error.code === 'download-failed') context.skip(`needs the hub: ${error.reason}`);
    throw error;
  });
}

/** As OpenVINO and OpenCV have it. TensorFlow Serving's JSON writes every empty tensor as `[]`. */
function expectFaces(photos, expected, { isNestedJson = false } = {}) {
  for (const [index, { faces }] of PHOTOS.entries()) {
    const seen = (shape) => (isNestedJson && faces === 0 ? [0] : shape);
    expect(photos[index].face_tokens.shape).toEqual(seen([faces, 1, 512]));
    for (const [name, { shape, data }] of Object.entries(expected[index])) {
      expect(photos[index][name].shape, name).toEqual(seen(shape));
      expect(largestDifference(photos[index][name].data, data), name).toBeLessThanOrEqual(TOLERANCES[name]);
    }
  }
}

test(
  "the face config's metadata is what a real OVMS answered, and each setting has one notice",
  LONG,
  async (context) => {
    const { server } = await setUp(context);
    expect((await server.ask(`/v1/models/${NAME}/metadata`)).body).toEqual(theirMetadata());
    const notices = server.log.filter(({ event }) => event === 'notice').map(({ message }) => message);
    for (const subject of ['params.debug', 'params.buffer_queue_size', '"arc_face" asks for a GPU'])
      expect(
        notices.filter((message) => message.includes(subject)),
        subject,
      ).toHaveLength(1);
  },
);

test('O8: a Go client gets no face, one and several, over TFS and both forms of KServe', LONG, async (context) => {
  const { server, expected } = await setUp(context, 'go', 'triton');
  const cwd = join(folder, 'go');
  cpSync(join(ROOT, 'apps/server/test/kserve/go'), cwd, { recursive: true });
  await run(TRITON_PYTHON, ['schema.py', 'kserve.binpb'], cwd);
  cpSync(join(import.meta.dirname, 'go'), cwd, { recursive: true });
  await run(PYTHON, ['schema.py', 'tfs.binpb'], cwd);
  const buf = join(ROOT, 'test/node_modules/.bin/buf');
  for (const schema of ['kserve.binpb', 'tfs.binpb'])
    await run(buf, ['generate', schema, '--exclude-path', 'google'], cwd);

  const { photos, metadata, ...rest } = JSON.parse(await run('go', [...GO_RUN, server.grpc, ...PATHS], cwd));
  for (const form of ['tfs', 'contents', 'raw']) expectFaces(photos[form], expected);
  expect(rest).toEqual({ both: 'InvalidArgument', state: 'AVAILABLE' });
  // That OVMS had a later schema than the client, with one more field.
  const theirs = theirMetadata();
  delete theirs.metadata.signature_def.signatureDef.serving_default.defaults;
  expect(metadata).toEqual(theirs);
});

test('ovmsclient works over HTTP and gRPC', LONG, async (context) => {
  const { server, expected } = await setUp(context);
  const surveys = JSON.parse(await run(PYTHON, ['ovms_client.py', new URL(server.url).host, server.grpc, ...PATHS]));
  for (const [index, { photos, ...rest }] of surveys.entries()) {
    expectFaces(photos, expected, { isNestedJson: index === 0 });
    expect(rest).toMatchObject({
      status: { 1: { state: 'AVAILABLE', error_code: 0, error_message: 'OK' } },
      metadata: {
        model_version: 1,
        inputs: { input: { dtype: 'DT_FLOAT', shape: [1, 300, 300, 3] } },
        outputs: { face_tokens: { dtype: 'DT_FLOAT', shape: [-1, 1, 512] } },
      },
      black: [],
      model: [1, 512],
      unknown: expect.stringMatching(/^ModelNotFoundError.*Model with requested name is not found/),
      misshapen: expect.stringMatching(/^InvalidInputError.*Invalid number of shape dimensions/),
    });
  }
});

test('tritonclient works over HTTP and gRPC', LONG, async (context) => {
  const { server, expected } = await setUp(context, 'triton');
  const args = ['triton_client.py', new URL(server.url).host, server.grpc, ...PATHS];
  for (const { photos, ...rest } of JSON.parse(await run(TRITON_PYTHON, args))) {
    expectFaces(photos, expected);
    expect(rest).toMatchObject({
      ready: [true, true, true],
      metadata: { platform: 'OpenVINO', versions: ['1'], inputs: [{ name: 'input.1' }], outputs: [{ name: '338' }] },
    });
  }
});

test('O7: with --batch_size 2, one photo sent twice has equal boxes under the ids 0 and 1', LONG, async (context) => {
  const { models } = await setUp(context);
  const model = [
    '--model_name',
    'faces',
    '--model_path',
    models.detector,
    '--batch_size',
    '2',
    '--layout',
    'NHWC:NCHW',
  ];
  const server = await startFor(context, [...model, '--workers', '1']);
  const { path, faces } = PHOTOS.at(-1);
  const [[rows]] = await server.tfsRest('faces', { input: [readFileSync(path), readFileSync(path)] });
  const used = rows.filter(([, , score]) => score > 0);
  const boxesOf = (image) => used.filter(([id]) => id === image).flatMap(([, ...rest]) => rest);
  expect([rows.length, rows[used.length][0]]).toEqual([400, -1]);
  expect(boxesOf(1).length).toBeGreaterThanOrEqual(6 * faces);
  expect(largestDifference(boxesOf(0), boxesOf(1))).toBeLessThan(1e-5);
});
