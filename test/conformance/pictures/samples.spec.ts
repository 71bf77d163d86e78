import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from '../../support/in-page';
import { kept } from '../../support/kept';
import { FIXTURES, lacking } from '../../support/paths';
import { withRuntime } from '../runtime.js';
import { measure } from './compare.js';
import { writeSamples } from './expected';

/** The most that a colour may be off, and the most on average, in levels of 255. Any other file must be exact. */
const TOLERANCES = [
  // Sixteen bits become eight by rounding or by dropping the low byte.
  [/16\.png$/, { most: 1, mean: 0.51 }],
  // Their PNGs are what was encoded, so this is the encoder's loss. Node and the page must still agree exactly.
  [/lossy.*\.webp$/, { most: 64, mean: 4 }],
  // Each was compressed on its own, and has its number written on it. A wrong turn is off by 30 or more on average.
  [/Portrait_[2-8]/, { most: 255, mean: 4 }],
];
/** A canvas keeps its pixels premultiplied, which rounds those that are partly transparent. */
const PARTLY_CLEAR = /(tux|yellow_rose)\.(png|lossless)|with-alpha/;
const ON_A_CANVAS = { most: 1, mean: 0.02 };
/** Each premultiplies with its own rounding, and Firefox rounds sixteen bits where the others drop the low byte. */
const OFF_BY_ONE = { webkit: /[46]a(08|16)\.png$/, firefox: /([46]a08|16)\.png$/ };

function expectWithinTolerance(samples, results, where, offByOne?: RegExp) {
  for (const [index, { file, width, height }] of samples.entries()) {
    const otherwise = where !== 'Node' && PARTLY_CLEAR.test(file) ? ON_A_CANVAS : { most: 0, mean: 0 };
    const usual = TOLERANCES.find(([pattern]) => pattern.test(file))?.[1] ?? otherwise;
    const allowed = offByOne?.test(file) ? { most: usual.most + 1, mean: usual.mean + 0.5 } : usual;
    const { most, mean, ...found } = results[index];
    const isRight = found.width === width && found.height === height && most <= allowed.most && mean <= allowed.mean;
    if (!isRight) expect.soft({ ...found, most, mean }, `${file}, ${where}`).toEqual({ width, height, ...allowed });
  }
}

async function decodedInNode() {
  const samples = await writeSamples();
  const inNode = await withRuntime({ origin: process.env.PLAIN_ORIGIN }, (runtime) => measure(runtime, samples));
  return JSON.stringify({ samples, inNode });
}

test('P16, P17: PngSuite and the JPEG, WebP and EXIF samples give their pictures, in Node and in a page', async ({
  inPage,
  browserName,
}) => {
  const why = lacking('data', 'slow');
  test.skip(Boolean(why), why);
  const { samples, inNode } = JSON.parse(await kept(join(FIXTURES, 'samples.json'), decodedInNode));
  expect(samples.length).toBeGreaterThan(190);
  const [asBytes, asElements] = await inPage(async (runtime, samples) => {
    const { asElement, measure } = await import('/test/conformance/pictures/compare.js');
    return [await measure(runtime, samples), await measure(runtime, samples, (file) => asElement(runtime, file))];
  }, samples);
  const offByOne = OFF_BY_ONE[browserName];
  expectWithinTolerance(samples, inNode, 'Node');
  expectWithinTolerance(samples, asBytes, 'as bytes', offByOne);
  // WebKit has applied a PNG's gamma by the time that it is in an element.
  if (browserName !== 'webkit') expectWithinTolerance(samples, asElements, 'as an <img>', offByOne);
  const differing = samples.filter(
    ({ file }, i) => !PARTLY_CLEAR.test(file) && !offByOne?.test(file) && inNode[i].digest !== asBytes[i].digest,
  );
  expect(differing).toEqual([]);
});
