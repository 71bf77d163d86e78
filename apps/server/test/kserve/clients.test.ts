import { execFile } from 'node:child_process';
import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { GO_RUN, groupPhoto, needs, ROOT, TRITON_PYTHON } from '../../../../test/support/paths';
import { serve, TOKEN } from './setting';

const run = promisify(execFile);
let starting: ReturnType<typeof serve> | undefined;
const started = () => {
  starting ??= serve(['tiny', 'echo', 'faces']);
  return starting;
};
afterAll(async () => (await starting)?.end());

test('tritonclient works over HTTP, in JSON and binary, and over gRPC', { timeout: 600_000 }, async (context) => {
  needs(context, 'slow', 'triton');
  const { url, grpc, folder } = await started();
  const args = [new URL(url).host, grpc, TOKEN, groupPhoto(1), join(folder, 'blank.jpg')];
  const { stderr } = await run(TRITON_PYTHON, [join(import.meta.dirname, 'triton.py'), ...args]);
  expect(stderr).toMatch(/Ran 30 tests.*\n\nOK\n$/);
});

test('O8: a Go client sends contents or raw contents', { timeout: 600_000 }, async (context) => {
  needs(context, 'slow', 'triton', 'go');
  const { url, grpc, folder } = await started();
  const cwd = join(folder, 'go');
  await cp(join(import.meta.dirname, 'go'), cwd, { recursive: true });
  await run(TRITON_PYTHON, ['schema.py', 'schema.binpb'], { cwd });
  await run(join(ROOT, 'test/node_modules/.bin/buf'), ['generate', 'schema.binpb'], { cwd });
  const args = [grpc, TOKEN, groupPhoto(1), join(folder, 'blank.jpg')];
  const got = JSON.parse((await run('go', [...GO_RUN, ...args], { cwd })).stdout);

  const request = {
    method: 'POST',
    headers: { authorization: `Bearer ${TOKEN}` },
    body: await readFile(groupPhoto(1)),
  };
  const { faces } = (await (await fetch(`${url}/pipelines/faces/run`, request)).json()).outputs;
  expect(faces.length).toBeGreaterThan(1);
  expect(got.photo.outputs['faces.box']).toEqual({
    shape: [faces.length, 4],
    data: faces.flatMap(({ box }) => [box.x, box.y, box.width, box.height]),
  });
  expect(got.photo.outputs['faces.embedding'].data.map(Math.fround)).toEqual(faces.flatMap((face) => face.embedding));
  expect(got.rawPhoto).toEqual(got.photo);
  expect(got.blank).toMatchObject({
    code: 'OK',
    outputs: { 'faces.box': { shape: [0, 4], data: [] }, 'faces.embedding': { shape: [0, 128] } },
  });
  for (const form of ['floats', 'rawFloats', 'compressed'])
    expect(got[form]).toEqual({ code: 'OK', outputs: { y: { shape: [1, 3], data: [3, 5, 7] } } });
  expect(got).toMatchObject({
    health: 'SERVING',
    both: { code: 'InvalidArgument' },
    noToken: { code: 'Unauthenticated' },
    tooLarge: { code: 'ResourceExhausted' },
    late: { code: 'DeadlineExceeded' },
  });
});
