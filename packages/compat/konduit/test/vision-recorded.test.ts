// The steps for boxes, crops and drawing, over Konduit's route, against what Konduit 0.3.0 or OpenCV gave.
import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { expect, it } from 'vitest';
import { largestDifference } from '../../../../test/oracles/vision/tools';
import { echoing } from './echoing';
import { CASES } from './oracle/vision/cases.js';
import { second, workplace } from './steps-support';

const { host } = workplace();
const lines = readFileSync(new URL('oracle/vision/recorded.txt', import.meta.url), 'utf8')
  .trim()
  .split('\n');
const RECORDED = new Map(lines.map((line) => JSON.parse(line)));

async function decode(file) {
  const png = sharp(Buffer.from(file['@ImageData'], 'base64'));
  const { data, info } = await png.removeAlpha().toColourspace('srgb').raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data: [...data] };
}

/** Edges are smoothed here, and not in OpenCV. So this counts the pixels that are more than half wrong. */
function countWrong(got, wanted) {
  const isWrong = (at) => [0, 1, 2].some((channel) => Math.abs(got[at + channel] - wanted[at + channel]) > 127);
  return got.filter((_, at) => at % 3 === 0 && isWrong(at)).length;
}

async function expectSame(got, wanted, tolerance, path) {
  if (typeof wanted === 'number') return expect(got, path).toBeCloseTo(wanted, 5);
  if (typeof wanted !== 'object') return expect(got, path).toBe(wanted);
  expect(Object.keys(got).sort(), path).toEqual(Object.keys(wanted).sort());
  if (!wanted['@ImageData']) {
    for (const key of Object.keys(wanted)) await expectSame(got[key], wanted[key], tolerance, `${path}.${key}`);
    return;
  }
  const [ours, theirs] = [await decode(got), await decode(wanted)];
  expect([ours.width, ours.height], path).toEqual([theirs.width, theirs.height]);
  if (tolerance.isDrawn) expect(countWrong(ours.data, theirs.data), path).toBeLessThanOrEqual(tolerance.pixels ?? 0);
  else expect(largestDifference(ours.data, theirs.data), path).toBeLessThanOrEqual(tolerance.levels);
}

it.each(CASES)('$name', async ({ name, steps, requests, ...tolerance }) => {
  const post = await echoing({ generation: 2 }, {}, (await host(second(...steps))).run);
  let response = {};
  for (const request of requests) response = await post('/predict?tensors=base64', request);
  expect(response.status, response.text).toBe(200);
  await expectSame(response.json, RECORDED.get(name), tolerance, name);
});
