// What a trial needs of a page, and what a page can leak.
import { expect } from 'chai';
import { isOpen } from './frames.js';
import { pixelsOf, SIDE } from './pipeline.js';
import { spy } from './saboteur.js';
import { runTrial, until } from './trial.js';

const frames = [];
const unhandled = [];
const living = new Set();
let ended = 0;

addEventListener('unhandledrejection', ({ reason }) => unhandled.push(reason?.stack ?? String(reason)));
addEventListener('error', ({ message }) => unhandled.push(message));
spy(globalThis, 'createImageBitmap', (bitmap) => bitmap.then((made) => frames.push(made), String));
spy(globalThis, 'structuredClone', (copy) => frames.push(copy));
globalThis.VideoFrame = new Proxy(VideoFrame, {
  construct(Frame, given) {
    frames.push(new Frame(...given));
    return frames.at(-1);
  },
});

function startWorker(memory) {
  const worker = new Worker(new URL('./page-worker.js', import.meta.url), { type: 'module' });
  const terminate = worker.terminate.bind(worker);
  worker.postMessage(memory);
  worker.addEventListener('message', ({ data }) => data === 'terminate' && terminate());
  // Only the library's own call counts, since that shows that it knows.
  spy(worker, 'terminate', () => living.delete(worker) && ended++);
  living.add(worker);
  return worker;
}

const world = {
  ask: (...request) => globalThis.askStage(...request),
  worker: (memory) => () => startWorker(memory),
  workers: () => ({ living: living.size, ended }),
  picture(number) {
    const pixels = pixelsOf(number);
    if (number % 4 === 0) return createImageBitmap(new ImageData(pixels, SIDE));
    return new VideoFrame(pixels, { format: 'RGBX', codedWidth: SIDE, codedHeight: SIDE, timestamp: 0 });
  },
  async auditEnd() {
    expect(living.size, 'workers').to.equal(0);
    await until('every frame was closed', () => !frames.some(isOpen));
    await until('every lock was released', async () => !Object.values(await navigator.locks.query()).flat().length);
    expect(unhandled).to.deep.equal([]);
  },
};

export const trial = (plan) => runTrial(world, plan);
