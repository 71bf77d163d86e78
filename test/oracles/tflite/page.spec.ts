import { readFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { test } from '../../support/in-page';

const SCORES = JSON.parse(readFileSync(new URL('recorded/classifiers/scores.json', import.meta.url), 'utf8'));

test("a page classifies with Teachable Machine's TFLite export", async ({ inPage, consoleLines }) => {
  const [{ colour, scores }] = SCORES['model_unquant.tflite'];
  const found = await inPage(async ({ create }, pixel) => {
    const { classify } = await import('inferloom/vision');
    const classifier = '/test/oracles/tflite/recorded/classifiers/model_unquant.tflite';
    const pipeline = await create(classify({ classifier }));
    const { labels } = await pipeline.run({ image: { width: 1, height: 1, data: Uint8Array.from(pixel) } });
    return Object.fromEntries(labels.map(({ label, score }) => [label, score]));
  }, colour);
  const [Cat, Dog, third] = scores.map((score) => expect.closeTo(score, 4));
  expect(found).toEqual({ Cat, Dog, 'Class 3': third });
  expect(consoleLines).toEqual([]);
});
