// A process that runs the trials that its parent sends. It must end by itself, with nothing on stderr.
import { readdirSync, readFileSync } from 'node:fs';
import { setEnvironmentData } from 'node:worker_threads';
import { expect } from 'chai';
import sharp from 'sharp';
import { pixelsOf, SIDE } from './pipeline.js';
import { runTrial, until } from './trial.js';

const living = new Set();
let ended = 0;

process.on('worker', (worker) => {
  living.add(worker);
  worker.on('message', (message) => message === 'terminate' && worker.terminate());
  worker.once('exit', () => living.delete(worker) && ended++);
});

/** Zombies too. Only Linux lists them so. */
const children = () =>
  process.platform === 'linux'
    ? readdirSync('/proc/self/task').flatMap((task) => {
        try {
          return readFileSync(`/proc/self/task/${task}/children`, 'utf8').match(/\d+/g) ?? [];
        } catch {
          return [];
        }
      })
    : [];

const answers = new Map();
let asked = 0;

function worldFor({ hasGpu, decodes }) {
  const open = new Set();
  return {
    ask: (...request) =>
      new Promise((resolve) => {
        answers.set(++asked, resolve);
        process.send({ id: asked, request });
      }),
    worker(memory) {
      setEnvironmentData('trial', { memory, hasGpu });
      return new URL('./node-worker.js', import.meta.url);
    },
    workers: () => ({ living: living.size, ended }),
    picture(number) {
      const [data, raw] = [pixelsOf(number), { width: SIDE, height: SIDE }];
      if (decodes)
        return sharp(data, { raw: { ...raw, channels: 4 } })
          .png()
          .toBuffer();
      const frame = Object.defineProperty({ ...raw, data }, 'close', { value: () => open.delete(frame) });
      open.add(frame);
      return frame;
    },
    async auditEnd() {
      await until('every thread ended', () => living.size === 0);
      await until('every frame was closed', () => open.size === 0);
      await until('every child process ended', () => children().length === 0);
      expect(readdirSync(process.env.INFERLOOM_CACHE).filter((name) => !/^[\da-f]{64}$/.test(name))).to.deep.equal([]);
    },
  };
}

process.on('message', ({ id, answer, plan }) => {
  if (!plan) return answers.get(id)(answer);
  runTrial(worldFor(plan), plan).then(
    (outcome) => process.send({ outcome }),
    (error) => process.send({ failure: error.code ? `${error.code}: ${error.stack}` : error.stack }),
  );
});
