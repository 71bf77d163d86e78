import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, onTestFinished } from 'vitest';
import { oneModel } from '../../../../test/conformance/helpers.js';
import { startServer } from '../../../../test/support/serve';
import { tinyModels } from '../../../../test/support/tiny-models';

/** It holds affine.json and twin.json, which both give y = 2x + 1. */
export const FOLDER = mkdtempSync(join(tmpdir(), 'inferloom-deploy-'));
writeFileSync(join(FOLDER, 'affine.onnx'), tinyModels()['affine.onnx']);
for (const name of ['affine', 'twin'])
  writeFileSync(join(FOLDER, `${name}.json`), JSON.stringify(oneModel('affine.onnx')));
afterAll(() => rmSync(FOLDER, { recursive: true }));

/** A server that lasts as long as the test. */
export async function serveAffine(args: string[] = [], env = {}) {
  const server = await startServer(['-c', 'affine.json', ...args], { cwd: FOLDER, env });
  onTestFinished(() => server.stop('SIGKILL'));
  return server;
}

export async function runAffine(url: string, row = [1, 2, 3]) {
  const answer = await fetch(`${url}/pipelines/affine/run`, { method: 'POST', body: JSON.stringify({ x: [row] }) });
  return answer.ok ? (await answer.json()).outputs.y.data : answer.status;
}
