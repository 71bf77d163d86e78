// `inferloom run faces` on a folder of photos and on a video, beside the same pipeline on pixels that are decoded already.
// Flags: --photos N (10,000), --seconds N (600), --threads N. Under a minute: --photos 100 --seconds 10.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import sharp from 'sharp';
import { ffmpeg } from '../test/support/clips';
import { CLI, groupPhoto, ROOT, SFACE, YUNET } from '../test/support/paths';
import { printTable } from './table';

const built = (file) => import(pathToFileURL(join(ROOT, 'dist', file)).href);
const [{ createPipeline }, { faces }, { readVideo }] = await Promise.all(
  ['node/index.js', 'web/faces.js', 'node/video.js'].map(built),
);
const { values } = parseArgs({
  options: {
    photos: { type: 'string', default: '10000' },
    seconds: { type: 'string', default: '600' },
    threads: { type: 'string' },
  },
});
const [RATE, CLIP_SECONDS] = [30, 2];
const threads = values.threads ? Number(values.threads) : undefined;
const folder = mkdtempSync(join(tmpdir(), 'inferloom-bench-'));
const PHOTOS = [1, 2, 3, 4, 5, 6].map(groupPhoto);

/** Results a second, leaving out the first fifth, in which code is still being compiled. `sample` is called at each tenth. */
async function rateOf(results, count, sample = () => {}) {
  const warm = Math.ceil(count / 5);
  let [done, start, end] = [0, 0, 0];
  for await (const _ of results) {
    end = performance.now();
    if (++done === warm) start = end;
    if (done >= warm && done < count && done % Math.ceil(count / 10) === 0) sample();
  }
  if (done !== count) throw new Error(`There were ${done} results of ${count}.`);
  return ((count - warm) * 1000) / (end - start);
}

async function command(input, count) {
  const flags = [
    '--model',
    `detector=${YUNET}`,
    '--model',
    `embedder=${SFACE}`,
    ...(threads ? ['--threads', `${threads}`] : []),
  ];
  const child = spawn(process.execPath, [CLI, 'run', 'faces', input, '--json', ...flags], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [closed, memory] = [once(child, 'close'), []];
  const sample = () => memory.push(Math.round(Number(execFileSync('ps', ['-o', 'rss=', '-p', `${child.pid}`])) / 1024));
  const rate = await rateOf(createInterface({ input: child.stdout }), count, sample);
  if ((await closed)[0] !== 0) throw new Error('The command failed.');
  return { rate, memory };
}

async function modelsAlone(images, count, track) {
  const pipeline = await createPipeline(faces({ detector: YUNET, embedder: SFACE, track }), { threads });
  const all = Array.from({ length: count }, (_, index) => images[index % images.length]);
  async function* oneByOne() {
    for (const image of all) yield pipeline.run({ image });
  }
  let frame = 0;
  const results = track ? pipeline.stream(all, { everyFrame: true, clock: () => (frame++ * 1000) / RATE }) : oneByOne();
  return rateOf(results, count).finally(() => pipeline.dispose());
}

async function photos(count) {
  mkdirSync(join(folder, 'photos'));
  for (let index = 0; index < count; index++)
    symlinkSync(PHOTOS[index % PHOTOS.length], join(folder, `photos/${index}.jpg`));
  const images = [];
  for (const path of PHOTOS) {
    const { data, info } = await sharp(path).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
    images.push({ width: info.width, height: info.height, data });
  }
  return [
    `${count} photos`,
    await modelsAlone(images, Math.min(count, 300), false),
    await command(join(folder, 'photos'), count),
  ];
}

/** A camera sways over a group photo, at 720p. */
async function video(seconds) {
  const [clip, long, count] = [join(folder, 'clip.mp4'), join(folder, 'long.mp4'), seconds * RATE];
  const sway = `scale=1400:800,crop=1280:720:60+60*sin(2*PI*t/${CLIP_SECONDS}):40,setsar=1,format=yuv420p`;
  ffmpeg(
    '-loop',
    '1',
    '-r',
    `${RATE}`,
    '-i',
    PHOTOS[0],
    '-t',
    `${CLIP_SECONDS}`,
    '-vf',
    sway,
    '-preset',
    'veryfast',
    '-bf',
    '0',
    clip,
  );
  ffmpeg('-stream_loop', '-1', '-i', clip, '-frames:v', `${count}`, '-c', 'copy', long);
  const images = [];
  for await (const { image } of readVideo(clip)) images.push(image);
  return [`${seconds} s of 720p`, await modelsAlone(images, Math.min(count, 900), true), await command(long, count)];
}

try {
  const rows = [];
  if (Number(values.photos) > 0) rows.push(await photos(Number(values.photos)));
  if (Number(values.seconds) > 0) rows.push(await video(Number(values.seconds)));
  printTable(
    ['Input', 'Models alone, a second', 'The command', 'Ratio', 'Its MiB, at each tenth from the second'],
    rows.map(([name, alone, { rate, memory }]) => [
      name,
      alone.toFixed(1),
      rate.toFixed(1),
      (rate / alone).toFixed(2),
      memory.join(' '),
    ]),
  );
} finally {
  rmSync(folder, { recursive: true });
}
