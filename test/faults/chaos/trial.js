// One trial, on either platform: a fault strikes at some moment of an activity, and the pipeline must then work.
import { expect } from 'chai';
import { createPipeline, InferloomError } from 'inferloom';
import { boardOn, DEATHS, FAULTS, newMemory } from './board.js';
import { configOf, expectFrame, expectRun } from './pipeline.js';
import { NETWORK_TIMEOUT_MS } from './saboteur.js';

/** Only a guard against a hang, and less than any time limit of the library's that could end one. */
const PATIENCE_MS = 50_000;
const NEVER = 1e9;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function settled(what, promise) {
  let timer;
  const hang = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error(`${what} never settled.`)), PATIENCE_MS);
  });
  return Promise.race([promise, hang]).finally(() => clearTimeout(timer));
}

export async function until(what, holds) {
  for (const start = performance.now(); !(await holds()); await sleep(10))
    if (performance.now() - start > PATIENCE_MS) throw new Error(`It never came true that ${what}.`);
}

/** Waits for a turn of each living worker's event loop, and gives the frames that they hold open. */
async function callRoll(board, world) {
  for (const slot of ['answers', 'openFrames']) board.set(slot, 0);
  board.add('rollCalls', 1);
  await until('the workers answered', () => board.get('answers') >= world.workers().living);
  return board.get('openFrames');
}

/** A fault that the workers bring on themselves. It is over once the victim has been ended. */
function inWorkers(board, world, { fault, manner, fuse = NEVER }) {
  let endedBefore;
  return {
    arm() {
      endedBefore = world.workers().ended;
      board.set('manner', DEATHS.indexOf(manner));
      board.set('fuse', fuse);
      board.set('fault', FAULTS.indexOf(fault));
    },
    async end() {
      const burnt = fuse - board.set('fuse', 0);
      board.set('fault', 0);
      const struck = burnt >= fuse;
      if (struck) await until('the worker was ended', () => world.workers().ended > endedBefore);
      return { burnt, struck };
    },
  };
}

/** A fault of the network or the server, which the test's own process brings on. */
function outside(board, world, { fault, manner, fuse = NEVER, delayMs }) {
  let skipping;
  const skipTime = async () => (await world.ask('isStalled')) && board.add('timeSkips', 1);
  return {
    async arm() {
      await world.ask('arm', { fault, manner, fuse, delayMs });
      if (manner === 'stall') skipping = setInterval(skipTime, 50);
    },
    async end() {
      const outcome = await world.ask('disarm');
      await until('each stalled request was given up', async () => (await world.ask('stalledRequests')) === 0);
      clearInterval(skipping);
      await callRoll(board, world);
      await world.ask('mend');
      // Between two turns, a worker hears of the connections that were closed.
      for (let turn = 0; turn < 2; turn++) await callRoll(board, world);
      return outcome;
    },
  };
}

/** `world` is the platform, and `plan` the fault, its moment and the pipeline's settings. */
export async function runTrial(world, plan) {
  const { activity, models, pictures, options, config, codes } = plan;
  const memory = newMemory();
  const board = boardOn(memory);
  const seen = [];
  const allow = (error) => {
    if (!(error instanceof InferloomError && codes.includes(error.code))) throw error;
    seen.push(error.code);
  };

  let pipeline;
  async function create() {
    const server = options.server && { ...options.server, timeoutMs: NETWORK_TIMEOUT_MS };
    pipeline = await createPipeline(configOf(models, config), { ...options, server, worker: world.worker(memory) });
  }
  async function run(number) {
    const image = pictures && number % 2 ? `${pictures}/${number}.png` : await world.picture(number);
    const outputs = pipeline.run({ image });
    image.close?.();
    expectRun(await outputs, number);
  }
  /** Streams until `isEnough` of the count of deferred results, and of the last frame's outputs. */
  async function stream(first, isEnough, streamOptions) {
    const sent = [];
    let [arrivals, last, isOver] = [0, undefined, false];
    async function* camera() {
      for (let number = first; !isOver && !isEnough(arrivals, last); number++) {
        sent.push(number);
        yield world.picture(number);
        await sleep(10);
      }
    }
    const consume = async () => {
      for await (last of pipeline.stream(camera(), { everyFrame: plan.everyFrame, ...streamOptions })) {
        expectFrame(last, sent);
        if (last.y) arrivals++;
      }
    };
    await settled('A stream', consume()).finally(() => {
      isOver = true;
    });
  }

  const activities = {
    async load() {
      await settled('A load', create());
      await settled('"ready"', pipeline.ready);
    },
    // Some are in the worker together, some wait their turn there, and some come after the fault.
    async run() {
      for (const numbers of [[1, 2, 3, 4, 5, 6], [7, 8], [9]])
        await Promise.all(numbers.map((number) => settled('A run', run(number)).catch(allow)));
    },
    stream: () => stream(10, (arrivals) => arrivals + seen.length >= 6, { onError: allow }),
  };

  const fault = (FAULTS.includes(plan.fault) ? inWorkers : outside)(board, world, plan);
  try {
    if (activity !== 'load') await settled('The first load', create());
    await fault.arm();
    await activities[activity]().catch(allow);
    await pipeline?.ready.catch(allow);
    const { burnt, struck } = await fault.end();
    if (struck) {
      if (!pipeline) await settled('The next load', create());
      await settled('The next run', run(101));
      await stream(200, (arrivals, last) => arrivals > 0 && !last.isLoading);
    } else expect(seen, 'errors with no fault').to.deep.equal([]);
    await until('the workers closed their frames', async () => (await callRoll(board, world)) === 0);
    await settled('dispose()', pipeline.dispose());
    await world.auditEnd();
    expect(board.get('unhandled'), 'unhandled rejections in workers').to.equal(0);
    return { burnt, struck, seen };
  } finally {
    await pipeline?.dispose();
  }
}
