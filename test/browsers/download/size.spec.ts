import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@playwright/test';
import { writeCheckpoint } from '../../oracles/text/tiny';
import { FACE_MODELS } from '../../support/fixtures';
import { FIXTURES, lacking, ROOT } from '../../support/paths';
import { startServer } from '../../support/server';
import { BUDGET_BYTES, measureDownload, SHIPPED } from './measure';

for (const [way, ship] of Object.entries(SHIPPED)) {
  test(`the face pipeline downloads at most 150 kB ${way}, and 200 with WebGPU`, async ({ page }) => {
    const server = await startServer({ isolated: true });
    // Without the default models, what only BlazeFace and dlib's ResNet need is left out of the sum.
    const isCounted = (url) => !(lacking('data') && /tfjs|face-api/.test(url));
    const embedder = lacking('data') ? FACE_MODELS.embedder : 'sface.onnx';
    const models = { detector: `/fixtures/${FACE_MODELS.detector}`, embedder: `/fixtures/${embedder}` };
    const { result: faces, files } = await measureDownload(page, server, await ship(), models).finally(server.close);
    expect(faces).toBe(3);
    expect(Object.keys(files)).toContainEqual(expect.stringContaining('default-worker'));
    const counted = Object.entries(files).filter(([url]) => isCounted(url));
    const bytes = counted.reduce((sum, [, size]) => sum + size, 0);
    expect(bytes, JSON.stringify(files, null, 2)).toBeLessThanOrEqual(BUDGET_BYTES);
    // All that WebGPU adds, as webgpu.spec.ts checks.
    const added = ['web-worker-gpu', 'engines-trial'].map(
      (name) => gzipSync(readFileSync(join(ROOT, `dist/assets/${name}.js`))).length,
    );
    expect(bytes + added[0] + added[1]).toBeLessThanOrEqual(200_000);
  });

  test(`text embedding downloads at most 200 kB ${way}`, async ({ page }) => {
    const server = await startServer({ isolated: true });
    writeCheckpoint('BERT', join(FIXTURES, 'tiny-bert'));
    const models = { embedder: '/fixtures/tiny-bert/' };
    const measured = measureDownload(page, server, await ship('embedText'), models, 'embedText');
    const { result, files, bytes } = await measured.finally(server.close);
    expect(result).toBe(16);
    expect(Object.keys(files)).not.toContainEqual(expect.stringContaining('default-worker'));
    expect(bytes, JSON.stringify(files, null, 2)).toBeLessThanOrEqual(200_000);
  });
}
