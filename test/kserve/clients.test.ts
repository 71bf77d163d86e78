import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { groupPhoto, needs, TRITON_PYTHON } from '../support/paths';
import { serve, TOKEN } from './setting';

const run = promisify(execFile);
let starting: ReturnType<typeof serve> | undefined;
const started = () => {
  starting ??= serve(['tiny', 'echo', 'faces']);
  return starting;
};
afterAll(async () => (await starting)?.end());

test('tritonclient works over HTTP, in JSON and binary, and over gRPC', async (context) => {
  needs(context, 'slow', 'triton');
  const { url, grpc, folder } = await started();
  const args = [new URL(url).host, grpc, TOKEN, groupPhoto(1), join(folder, 'blank.jpg')];
  const { stderr } = await run(TRITON_PYTHON, [join(import.meta.dirname, 'triton.py'), ...args]);
  expect(stderr).toMatch(/Ran 30 tests.*\n\nOK\n$/);
});
