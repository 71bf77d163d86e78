// Frames a second on a 640×480 clip with three tracked, named faces, and the main thread's work on each.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { FIXTURES } from '../test/support/paths';
import { inArena, ours, race } from './arena';
import { printTable } from './table';

const TRACED_FRAMES = 200;
const CLIP = join(FIXTURES, 'clip.mjpeg');
const tracking = { ...ours(), track: true };
const contenders = {
  inferloom: tracking,
  'Human, skipping embeddings': { library: 'human', mesh: true, skips: 'embeddings' },
  'Human, skipping embeddings, without its mesh': { library: 'human', mesh: false, skips: 'embeddings' },
  'Human, skipping detections too (stale frames counted)': { library: 'human', mesh: true, skips: 'both' },
  'face-api, tiny detector': { library: 'faceApi', tiny: true },
};
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The processor time of every task on the page's main thread, ours or not. */
function mainThreadMs(trace) {
  const { traceEvents } = JSON.parse(String(trace));
  const { pid, tid } = traceEvents.find(({ name }) => name === 'camera');
  const tasks = traceEvents.filter(
    (event) => event.pid === pid && event.tid === tid && event.name === 'ThreadControllerImpl::RunTask',
  );
  return sum(tasks.map(({ tdur = 0 }) => tdur)) / 1000;
}

const fakeCamera = [
  '--use-fake-ui-for-media-stream',
  '--use-fake-device-for-media-stream',
  `--use-file-for-fake-video-capture=${CLIP}`,
];
await inArena(fakeCamera, async (open, browser) => {
  const perRound = ({ library }) => ({ inferloom: 120, human: 20, faceApi: 5 })[library];
  const entries = await race(open, contenders, { method: 'measureClip', warmUp: 15, perRound });
  const rateOf = ({ results }) => (1000 * results.length) / sum(results.map(({ ms }) => ms));
  printTable(
    ['Library', 'Threads', 'Named faces a frame', 'Frames a second', "Against face-api's"],
    entries.map((entry) => {
      const named = sum(entry.results.map((result) => result.named)) / entry.results.length;
      return [
        entry.name,
        entry.threads,
        named.toFixed(2),
        rateOf(entry).toFixed(1),
        `${(rateOf(entry) / rateOf(entries.at(-1))).toFixed(1)}×`,
      ];
    }),
  );

  const { page } = await open(tracking);
  await writeFile(
    CLIP,
    Buffer.concat((await page.evaluate(() => window.recordClip())).map((frame) => Buffer.from(frame, 'base64'))),
  );
  await page.evaluate(() => window.measureCamera(30));
  await browser.startTracing(page, { categories: ['toplevel', 'blink.user_timing'] });
  const results = await page.evaluate(
    (frames) => performance.mark('camera') && window.measureCamera(frames),
    TRACED_FRAMES,
  );
  const ms = mainThreadMs(await browser.stopTracing()) / TRACED_FRAMES;
  const named = sum(results.map((result) => result.named)) / TRACED_FRAMES;
  console.log(
    `\nFrom a camera, with ${named.toFixed(2)} named faces a frame, the main thread works ${ms.toFixed(2)} ms a frame.`,
  );
});
