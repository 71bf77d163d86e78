// Each preset gives the same in a run, in a stream, from the command, over HTTP and when it is offloaded.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { classify, detect, embedImage, segment } from 'inferloom/vision';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { toJson } from '../../../packages/core/src/values/json';
import { open } from '../../../packages/formats/test/metadata/open';
import { run } from '../../support/commands';
import { CLI, ROOT, SELFIE } from '../../support/paths';
import { scratchFolder } from '../../support/scratch';
import { startServer } from '../../support/serve';
import { filesOf, variantNamed } from '../architectures/tiny';
import { recorded } from './support';

const SSD = recorded('ssd-fast.tflite');
const WORDS = ['red', 'sky', 'red sky'];

function tinySiglip(folder) {
  const files = {
    ...filesOf(variantNamed("SigLIP's text tower")),
    'vocab.txt': ['[PAD]', '[UNK]', '[CLS]', '[SEP]', 'red', 'sky'].join('\n'),
    'preprocessor_config.json': JSON.stringify({
      image_processor_type: 'SiglipImageProcessor',
      size: { width: 28, height: 28 },
    }),
  };
  mkdirSync(folder);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

const near = (value) =>
  JSON.parse(toJson(value), (_, each) => (typeof each === 'number' && each % 1 ? expect.closeTo(each, 4) : each));

test.for([
  ['classify', classify, 'classifier', tinySiglip, { labels: WORDS, template: '{}' }],
  ['detect', detect, 'detector', () => SSD, { minScore: 0.6 }],
  ['segment', segment, 'segmenter', () => SELFIE, {}],
  ['embed-image', embedImage, 'embedder', tinySiglip, {}],
])('%s', async ([name, preset, model, sourceIn, options], context) => {
  const folder = scratchFolder(context);
  const [source, image] = [sourceIn(join(folder, 'model')), join(folder, 'photo.png')];
  await sharp(recorded('tall.png')).resize(32, 48).toFile(image);
  const pipeline = await open(preset({ ...options, [model]: source }));
  const outputs = await pipeline.run({ image });
  const [first] = Object.values(outputs);
  if (name === 'embed-image') expect(Math.hypot(...first)).toBeCloseTo(1, 5);
  else if (name === 'segment') expect(first.shape).toEqual([48, 32]);
  else expect(new Set(first.map(({ score }) => score)).size).toBeGreaterThan(2);
  for await (const frame of pipeline.stream([image])) expect(frame).toEqual(outputs);

  const flags = Object.entries(options).map(([key, value]) => `--option=${key}=${JSON.stringify(value)}`);
  flags.push(`--model=${model}=${source}`, '--threads=1');
  const { stdout } = await run(ROOT, process.execPath, CLI, 'run', name, image, '--json', ...flags);
  expect(JSON.parse(stdout).outputs).toEqual(near(outputs));

  const server = await startServer(['-c', name, '--workers=1', ...flags]);
  context.onTestFinished(() => server.stop());
  const request = { method: 'POST', headers: { 'Content-Type': 'image/png' }, body: readFileSync(image) };
  expect(await (await fetch(`${server.url}/pipelines/${name}/run`, request)).json()).toMatchObject({
    outputs: near(outputs),
  });

  const remote = await open(preset({ ...options, [model]: source, runOn: 'server' }), { server: { url: server.url } });
  expect(JSON.parse(toJson(await remote.run({ image })))).toEqual(near(outputs));
  expect(remote.backend.models).toEqual({});
});

test('tracked objects keep their ids through a stream, and a frame without them', async () => {
  const pipeline = await open(detect({ detector: SSD, minScore: 0.6, track: true }));
  const image = recorded('tall.png');
  const grey = await sharp({ create: { width: 512, height: 768, channels: 3, background: '#808080' } })
    .png()
    .toBuffer();
  const frames = [];
  for await (const { objects } of pipeline.stream([image, grey, image], { everyFrame: true })) frames.push(objects);
  expect(frames[0].map(({ id }) => id)).toEqual(frames[0].map((_, index) => index + 1));
  expect(frames.slice(1)).toEqual([[], frames[0]]);
});

test.for([
  [{ labels: [] }, '"labels"'],
  [{ labels: 'a cat' }, '"labels"'],
  [{ labels: ['a cat'], template: 'A photo.' }, '{}'],
  [{ template: 'A {}' }, 'no effect'],
  [{ label: ['a cat'] }, 'Did you mean "labels"?'],
])('classify(%j) is refused', ([options, message]) => {
  expect(() => classify(options)).toThrow(message);
});

test('--option is refused for a config, and when it is not YAML', async () => {
  const check = (...args) => run(ROOT, process.execPath, CLI, 'check', ...args);
  await expect(check('test/oracles/vision/ssd.yaml', '--option=limit=1')).rejects.toThrow('is for presets');
  await expect(check('detect', '--option=labels=[a')).rejects.toThrow('is not YAML');
});
