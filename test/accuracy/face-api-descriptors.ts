import { readFileSync } from 'node:fs';
import { chromium } from '@playwright/test';
import { findChromium } from '../../scripts/chromium.js';
import { startServer } from '../support/server';
import { subjectOf } from './lfw';

/** What face-api itself makes of LFW photos in Chromium, with its SSD detector, its landmarks and its alignment. */
export async function describeWithFaceApi(photos) {
  const server = await startServer({ isolated: false });
  const browser = await chromium.launch({ executablePath: findChromium() });
  try {
    const page = await browser.newPage();
    await page.goto(`${server.origin}/test/conformance/page.html`);
    await page.evaluate(`(async () => {
      const folder = '/test/node_modules/@vladmandic/face-api';
      window.api = await import(folder + '/dist/face-api.esm.js');
      api.tf.setWasmPaths('/node_modules/@tensorflow/tfjs-backend-wasm/dist/');
      await api.tf.setBackend('wasm');
      for (const net of ['ssdMobilenetv1', 'faceLandmark68Net', 'faceRecognitionNet'])
        await api.nets[net].load(folder + '/model');
    })()`);
    const described = [];
    for (const { name, file } of photos) {
      const found = await page.evaluate(`(async () => {
        const image = await api.fetchImage('data:image/jpeg;base64,${readFileSync(file, 'base64')}');
        const found = await api.detectAllFaces(image).withFaceLandmarks().withFaceDescriptors();
        return found.map(({ detection: { box: { x, y, width, height } }, descriptor }) => ({
          box: { x, y, width, height },
          embedding: [...descriptor],
        }));
      })()`);
      const face = subjectOf(found);
      if (face) described.push({ name, file, embedding: face.embedding, space: 'dlib-resnet' });
    }
    return described;
  } finally {
    await browser.close();
    server.close();
  }
}
