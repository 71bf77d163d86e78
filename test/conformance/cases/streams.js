import { expect } from 'chai';
import { rejectionOf, until } from '../helpers.js';

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Gives each frame's width, which is how the frames here are numbered, and its own count of them. */
const WIDTH = {
  inputs: { image: 'image' },
  steps: { count: { use: 'test.count' } },
  outputs: { width: 'image.width', frames: 'count.frames' },
};

/** A source that keeps track of its frames. Those for which `isBad` holds are no pictures. */
function camera({ count = Infinity, ms = 1, isBad = () => false } = {}) {
  const source = { made: 0, closed: [], mostOpen: 0, isFinished: false };
  source.frames = (async function* () {
    try {
      while (source.made < count) {
        if (ms > 0) await sleep(ms);
        const width = ++source.made;
        source.mostOpen = Math.max(source.mostOpen, source.made - source.closed.length);
        const frame = { width, height: 1, data: new Uint8Array(isBad(width) ? 0 : width * 4) };
        yield Object.defineProperty(frame, 'close', { value: () => source.closed.push(width) });
      }
    } finally {
      source.isFinished = true;
    }
  })();
  source.expectAllClosed = async () => {
    await until(() => source.isFinished && source.closed.length >= source.made);
    expect(source.closed.toSorted((a, b) => a - b)).to.deep.equal(Array.from({ length: source.made }, (_, i) => i + 1));
  };
  return source;
}

function* forever(frame) {
  for (;;) yield frame;
}

async function collect(stream, each) {
  const results = [];
  for await (const result of stream) {
    results.push(result);
    if ((await each?.(result, results.length)) === 'stop') break;
  }
  return results;
}

export const streamCases = {
  async 'P9: a slow reader gets the newest frame, failures are passed over, and each frame is closed once'({
    create,
    worker,
  }) {
    const pipeline = await create(WIDTH, { worker });
    const source = camera({ count: 200, isBad: (width) => width % 3 === 1 });
    const errors = [];
    let newest = 0;
    const results = await collect(
      pipeline.stream(source.frames, { onError: ({ code }) => errors.push(code) }),
      async ({ width }) => {
        expect(width).to.be.at.least(newest);
        const seen = source.made;
        await until(() => source.made >= Math.min(seen + 10, 200));
        newest = source.made;
      },
    );
    expect(results.length).to.be.within(2, 100);
    expect(results.at(-1).width).to.equal(200);
    expect(new Set(errors)).to.deep.equal(new Set(['invalid-image']));
    // One being run, one waiting, and one that is about to replace it.
    expect(source.mostOpen).to.be.at.most(3);
    await source.expectAllClosed();
  },

  async 'a stream closes its frames and its source however it ends'({ create, worker }) {
    const pipeline = await create(WIDTH, { worker });
    const stop = new AbortController();
    const endings = {
      break: [{}, {}, () => 'stop'],
      'break, from a source that never waits': [{ ms: 0 }, {}, () => 'stop'],
      'break, with everyFrame': [{}, { everyFrame: true }, () => 'stop'],
      'invalid-image': [{ isBad: (width) => width > 5 }, {}],
      AbortError: [{}, { signal: stop.signal }, () => stop.abort()],
      disposed: [{}, {}, () => void pipeline.dispose()],
    };
    for (const [ending, [settings, options, each]] of Object.entries(endings)) {
      const source = camera(settings);
      const outcome = await collect(pipeline.stream(source.frames, options), each).then(
        () => 'break',
        (error) => (typeof error.code === 'string' ? error.code : error.name),
      );
      expect(ending.split(',')[0]).to.equal(outcome);
      await source.expectAllClosed();
    }
  },

  async "a source's own failure ends the stream, and what is no source is an error"({ create, worker, expectError }) {
    const pipeline = await create(WIDTH, { worker });
    const unplugged = new Error('Unplugged');
    const broken = new ReadableStream({ pull: (controller) => controller.error(unplugged) });
    expect(await rejectionOf(collect(pipeline.stream(broken)))).to.equal(unplugged);
    await expectError(collect(pipeline.stream('clip.mp4')), 'invalid-input', 'not a source of frames');
  },

  async 'everyFrame runs them all, and each stream has its own memory'({ create, worker }) {
    const pipeline = await create(WIDTH, { worker });
    const streams = [0, 1].map(() =>
      collect(pipeline.stream(camera({ count: 6, ms: 0 }).frames, { everyFrame: true })),
    );
    const expected = [1, 2, 3, 4, 5, 6].map((width) => ({ width, frames: width }));
    expect(await Promise.all(streams)).to.deep.equal([expected, expected]);
  },

  async 'a stream carries on in a new worker, but not if every one dies'({ create, worker, expectError }) {
    const restarts = [];
    const pipeline = await create(
      {
        inputs: { action: 'string' },
        steps: { act: { use: 'test.act', in: { action: 'action' } } },
        outputs: { runs: 'act.runs' },
      },
      { worker, onRestart: ({ code }) => restarts.push(code) },
    );
    const results = await collect(pipeline.stream(['count', 'count', 'crash', 'count'], { everyFrame: true }));
    expect([results.map(({ runs }) => runs), restarts]).to.deep.equal([[1, 2, 1], ['worker-failed']]);
    await expectError(collect(pipeline.stream(Array(9).fill('crash'), { everyFrame: true })), 'worker-failed');
  },

  async 'a frame that is on its way to the worker as the stream is aborted is closed'({ create, worker }) {
    const [source, stop] = [camera(), new AbortController()];
    const stream = (await create(WIDTH, { worker })).stream(source.frames, { signal: stop.signal });
    await stream.next();
    const { made } = source;
    await until(() => source.made >= made + 2);
    const next = stream.next();
    stop.abort();
    expect((await rejectionOf(next)).name).to.equal('AbortError');
    await source.expectAllClosed();
  },

  async 'a second worker that keeps dying ends the stream'({ create, worker, expectError }) {
    const later = {
      defer: 'action',
      steps: { act: { use: 'test.act', in: { action: 'action' } } },
      outputs: { runs: 'act.runs' },
    };
    const pipeline = await create(
      { inputs: { action: 'string' }, steps: { later }, outputs: { runs: 'later.runs' } },
      { worker },
    );
    const errors = [];
    const stream = pipeline.stream(forever('crash'), {
      everyFrame: true,
      onError: ({ code }) => errors.push(code),
    });
    await expectError(
      collect(stream, () => sleep(30)),
      'worker-failed',
    );
    expect(errors).to.deep.equal(['worker-failed', 'worker-failed']);
  },

  async "the frames that wait in a ReadableStream's queue are closed too"({ create, worker }) {
    const source = camera({ count: 5, ms: 0 });
    const frames = await collect(source.frames);
    const queue = new ReadableStream({ start: (controller) => frames.map((frame) => controller.enqueue(frame)) });
    await collect((await create(WIDTH, { worker })).stream(queue, { everyFrame: true }), () => 'stop');
    await until(() => !queue.locked);
    await source.expectAllClosed();
  },

  async 'frames go on while a deferred step blocks its thread, and its output comes with a later one'({
    create,
    worker,
  }) {
    const pipeline = await create(
      {
        inputs: { frame: { key: 'string', value: 'number', due: 'boolean' }, gate: 'json' },
        steps: {
          later: {
            defer: 'frame.key',
            when: 'frame.due',
            steps: { slow: { use: 'test.block', in: { gate: 'gate', value: 'frame.value' } } },
            outputs: { doubled: 'slow.doubled' },
          },
        },
        outputs: { key: 'frame.key', doubled: 'later.doubled' },
      },
      { worker },
    );
    const gate = [new Int32Array(new SharedArrayBuffer(4))];
    function* frames() {
      yield { key: 'a', value: 21, due: true };
      for (let i = 0; ; i++) yield { key: i % 2 ? 'a' : 'b', value: 0, due: false };
    }
    const results = await collect(
      pipeline.stream(frames(), { everyFrame: true, inputs: { gate } }),
      ({ doubled }, count) => {
        if (count === 20) Atomics.notify(gate[0].fill(1), 0);
        return doubled === null ? sleep(2) : 'stop';
      },
    );
    expect(results.length).to.be.above(20);
    expect(results.at(-1)).to.deep.equal({ key: 'a', doubled: 42 });
    // A single run is complete.
    expect(await pipeline.run({ frame: { key: 'c', value: 4, due: true }, gate })).to.deep.equal({
      key: 'c',
      doubled: 8,
    });
    expect(pipeline.graph).to.deep.equal([
      { step: 'later.slow', use: 'test.block', reads: ['gate', 'frame'], deferred: true },
    ]);
  },
};
