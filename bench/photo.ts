// Times one 640×480 frame with three faces, from a canvas to embeddings, beside two peers in one Chromium.
import { copyFile, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { chromium } from '@playwright/test';
import { findChromium } from '../scripts/chromium.js';
import { FACE_MODELS, writeFixtures } from '../test/support/fixtures';
import { FIXTURES, lacking } from '../test/support/paths';
import { startServer } from '../test/support/server';
import { sfaceTwin } from '../test/support/sface-twin';

const { values: flags } = parseArgs({
  options: {
    rounds: { type: 'string', default: '8' },
    threads: { type: 'string', default: '2' },
    backend: { type: 'string', default: 'wasm' },
    yunet: { type: 'string' },
    steps: { type: 'boolean' },
  },
});
const [WARM_UP, RUNS_A_ROUND] = [12, 4];

await writeFixtures();
await writeFile(join(FIXTURES, 'sface-twin.onnx'), sfaceTwin());
if (flags.yunet) await copyFile(flags.yunet, join(FIXTURES, 'yunet.onnx'));
// With neither a file nor the evaluation data, the preset gets YuNet from the hub.
const detector = flags.yunet || !lacking('data') ? '/fixtures/yunet.onnx' : undefined;
const ours = (embedder) => ({
  library: 'inferloom',
  detector,
  embedder: `/fixtures/${embedder}`,
  backend: flags.backend,
});

const entries = Object.entries({
  "inferloom: YuNet, dlib's ResNet": ours(FACE_MODELS.embedder),
  "inferloom: YuNet, SFace's twin": ours('sface-twin.onnx'),
  Human: { library: 'human', mesh: true },
  'Human, without its mesh': { library: 'human', mesh: false },
  'face-api, tiny detector': { library: 'faceApi', tiny: true },
  'face-api, SSD detector': { library: 'faceApi', tiny: false },
}).map(([name, options]) => ({ name, options, results: [] }));

const server = await startServer({ isolated: true });
const browser = await chromium.launch({
  executablePath: findChromium(),
  args: flags.backend === 'webgpu' ? ['--enable-unsafe-webgpu'] : [],
});
const version = browser.version();
try {
  for (const entry of entries) {
    entry.page = await browser.newPage();
    await entry.page.goto(`${server.origin}/bench/page.html`);
    if (
      flags.backend === 'webgpu' &&
      (await entry.page.evaluate(async () => (await navigator.gpu?.requestAdapter())?.info.isFallbackAdapter ?? true))
    ) {
      throw new Error('There is no hardware GPU here, and the time of a software one means nothing.');
    }
    const options = { ...entry.options, threads: Number(flags.threads) };
    entry.threads = await entry.page.evaluate(
      (given) => window.start(given.library, given, '/fixtures/group.png'),
      options,
    );
    await entry.page.evaluate((runs) => window.measure(runs), WARM_UP);
  }
  // Taking turns spreads the machine's moods over all of them.
  for (let round = 0; round < Number(flags.rounds); round++) {
    for (const { page, results } of entries)
      results.push(...(await page.evaluate((runs) => window.measure(runs), RUNS_A_ROUND)));
  }
} finally {
  await browser.close();
  server.close();
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const msOf = ({ results }) => median(results.map(({ ms }) => ms));
const isOurs = ({ options }) => options.library === 'inferloom';
// A peer that misses a face has less to embed, so it sets no pace.
const fastestPeer = Math.min(...entries.filter((entry) => !isOurs(entry) && entry.results[0].faces >= 3).map(msOf));

console.log(
  `Chromium ${version}, ${availableParallelism()} cores of ${cpus()[0].model}; medians of ${entries[0].results.length} runs\n`,
);
console.log(
  '| Library | Threads | Faces | ms | Speed against the fastest peer | Outside the models |\n| --- | --- | --- | --- | --- | --- |',
);
for (const entry of entries) {
  const outside = isOurs(entry)
    ? `${(100 * median(entry.results.map(({ ms, modelMs }) => 1 - modelMs / ms))).toFixed(1)}%`
    : '';
  const cells = [
    entry.name,
    entry.threads,
    entry.results[0].faces,
    msOf(entry).toFixed(0),
    `${(fastestPeer / msOf(entry)).toFixed(2)}×`,
    outside,
  ];
  console.log(`| ${cells.join(' | ')} |`);
}
for (const { name, results } of flags.steps ? entries.filter(isOurs) : []) {
  const of = (read) => median(results.map(({ timings }) => read(timings))).toFixed(1);
  const parts = ['steps', 'models'].flatMap((part) =>
    Object.keys(results[0].timings[part]).map((key) => `${key} ${of((timings) => timings[part][key].ms)}`),
  );
  console.log(`\n${name}: inputs ${of(({ inputsMs }) => inputsMs)}, ${parts.join(', ')}`);
}
