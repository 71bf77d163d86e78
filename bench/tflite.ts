// MediaPipe's face mesh and selfie segmenter on the compiler and on LiteRT.js: npm run bench -- tflite [--rounds N]

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { unzipSync } from 'fflate';
import sharp from 'sharp';
import { withFixedShapes } from '../test/oracles/tflite/fixed-shapes';
import { cosine } from '../test/oracles/vision/tools';
import { FACE_TASK, groupPhoto, ROOT, SELFIE } from '../test/support/paths';
import { flags, inArena, median } from './arena';
import { printTable } from './table';
import { bundle } from './turns';

const FOLDER = '.cache/bench-tflite';
const SCRIPT = `/${FOLDER}/tflite-contender.js`;
const SIDE = 256;
const [WARM_UP_MS, TURN_MS] = [600, 150];
/** Idle threads spin for a while after a run. */
const REST_MS = 50;
const LEAST_COSINE = 0.99999;

/** Puts a file where the page can fetch it, and gives its URL. */
function serve(name, bytes) {
  mkdirSync(join(ROOT, FOLDER), { recursive: true });
  writeFileSync(join(ROOT, FOLDER, name), bytes);
  return `/${FOLDER}/${name}`;
}

/** Runs in the page. */
async function callContender({ script, isInWorker, method, argument }) {
  if (!isInWorker) return (await new Function('url', 'return import(url)')(script)).METHODS[method](argument);
  window.worker ??= new Worker(script, { type: 'module' });
  return new Promise((resolve, reject) => {
    window.worker.onerror = (event) => reject(new Error(event.message ?? 'The worker did not start.'));
    window.worker.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data.result));
    window.worker.postMessage({ method, argument });
  });
}

async function enter(browser, origin, settings) {
  const page = await browser.newPage();
  await page.goto(`${origin}/bench/page.html`);
  const call = (method, argument) =>
    page.evaluate(callContender, { script: SCRIPT, isInWorker: settings.engine === 'compiled', method, argument });
  const first = await call('open', settings);
  await call('measure', WARM_UP_MS);
  return { page, call, first, times: [] };
}

/** The two take turns. Whatever else the machine does can only slow a turn, so each one's best counts. */
async function race(browser, origin, settings) {
  const entries = [];
  for (const engine of ['compiled', 'litert']) entries.push(await enter(browser, origin, { ...settings, engine }));
  const agreement = cosine(entries[0].first, entries[1].first);
  if (!(agreement >= LEAST_COSINE)) throw new Error(`The engines agree only to a cosine of ${agreement}.`);
  for (let round = 0; round < Number(flags.rounds); round++) {
    for (const { call, times } of entries) {
      times.push(median(await call('measure', TURN_MS)));
      await setTimeout(REST_MS);
    }
  }
  for (const { page } of entries) await page.close();
  return entries.map(({ times }) => Math.min(...times));
}

const picture = serve('picture.rgb', await sharp(groupPhoto(1)).resize(SIDE, SIDE).raw().toBuffer());
const models = { 'Selfie segmenter': serve('selfie.tflite', readFileSync(SELFIE)) };
if (existsSync(FACE_TASK)) {
  const mesh = unzipSync(readFileSync(FACE_TASK))['face_landmarks_detector.tflite'];
  models['Face mesh'] = serve('mesh.tflite', withFixedShapes(mesh));
} else console.log('The face mesh needs the evaluation data: see docs/testing.md.');

await bundle('tflite-contender.ts', FOLDER);

const rows = [];
await inArena([], async (_, browser, { origin }) => {
  for (const [title, model] of Object.entries(models)) {
    for (const threads of [1, 2]) {
      const [ours, theirs] = await race(browser, origin, { model, picture, shape: [1, SIDE, SIDE, 3], threads });
      rows.push([title, threads, ours.toFixed(2), theirs.toFixed(2), `${(theirs / ours).toFixed(2)}×`]);
    }
  }
});
printTable(['Model', 'Threads', 'The compiler, ms', 'LiteRT.js, ms', 'Ratio'], rows);
