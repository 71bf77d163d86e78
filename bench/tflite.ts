// MediaPipe's face mesh and selfie segmenter on the compiler and on LiteRT.js: npm run bench -- tflite [--rounds N]

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import sharp from 'sharp';
import { withFixedShapes } from '../test/oracles/tflite/fixed-shapes';
import { cosine } from '../test/oracles/vision/tools';
import { FACE_TASK, groupPhoto, ROOT, SELFIE } from '../test/support/paths';
import { FOLDER } from './networks-models';
import { printTable } from './table';
import { withRaces } from './turns';

const SIDE = 256;
const LEAST_COSINE = 0.99999;

/** Puts a file where the page can fetch it, and gives its URL. */
function serve(name, bytes) {
  mkdirSync(join(ROOT, FOLDER), { recursive: true });
  writeFileSync(join(ROOT, FOLDER, name), bytes);
  return `/${FOLDER}/${name}`;
}

async function race({ enter, finish }, settings) {
  const ours = await enter(true, 'open', { ...settings, engine: 'compiled' });
  const theirs = await enter(true, 'open', { ...settings, engine: 'litert' }, { isInPage: true });
  const agreement = cosine(ours.opened, theirs.opened);
  if (!(agreement >= LEAST_COSINE)) throw new Error(`The engines agree only to a cosine of ${agreement}.`);
  await finish();
  return [ours.ms, theirs.ms];
}

const picture = serve('picture.rgb', await sharp(groupPhoto(1)).resize(SIDE, SIDE).raw().toBuffer());
const models = { 'Selfie segmenter': serve('selfie.tflite', readFileSync(SELFIE)) };
if (existsSync(FACE_TASK)) {
  const mesh = unzipSync(readFileSync(FACE_TASK))['face_landmarks_detector.tflite'];
  models['Face mesh'] = serve('mesh.tflite', withFixedShapes(mesh));
} else console.log('The face mesh needs the evaluation data: see docs/testing.md.');

const rows = [];
await withRaces(async (startRace) => {
  for (const [title, model] of Object.entries(models)) {
    for (const threads of [1, 2]) {
      const [ours, theirs] = await race(startRace(), { model, picture, shape: [1, SIDE, SIDE, 3], threads });
      rows.push([title, threads, ours.toFixed(2), theirs.toFixed(2), `${(theirs / ours).toFixed(2)}×`]);
    }
  }
}, 'tflite-contender');
printTable(['Model', 'Threads', 'The compiler, ms', 'LiteRT.js, ms', 'Ratio'], rows);
