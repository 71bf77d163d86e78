// The limits on time, at their defaults.
import { pathToFileURL } from 'node:url';
import { ROOT } from '../../support/paths';

const WORKER = pathToFileURL(`${ROOT}/dist/node/worker.js`);
const BLOCKS = `import { defineStep, serveSteps } from '${WORKER}';
const block = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
serveSteps([defineStep({ name: 'block', inputs: { x: 'number' }, outputs: { y: 'string' }, run: () => ({ y: block() }) })]);`;

const piped = (step, more = {}) => ({ inputs: { x: 'tensor' }, steps: { step }, outputs: { y: 'step.y' }, ...more });
export const running = (source, more = {}) =>
  piped({ use: 'model.run', with: { model: 'net' }, in: { x: 'x' }, ...more }, { models: { net: source } });
const sleeping = (options) =>
  piped({ use: 'python.run', with: { code: 'import time; time.sleep(900)', outputs: { y: 'number' }, ...options } });

/** `silent` is an address that takes a request and never answers. */
export const WAITS = [
  {
    what: "a worker's start",
    seconds: 60,
    code: 'worker-failed',
    words: 'in 60 s',
    call: 'silentWorker',
    args: () => [],
  },
  {
    ...{ what: 'a silent download', seconds: 60, code: 'download-failed', words: 'Nothing came for 60 s' },
    args: (silent) => [running(`${silent}/model.onnx`), { x: [1] }],
  },
  {
    ...{ what: 'a silent server', seconds: 10, code: 'server-unavailable', words: '10000 ms' },
    args: (silent) => [running('net.onnx', { runOn: 'server' }), { x: [1] }, { options: { server: { url: silent } } }],
  },
  {
    ...{ what: "a Python step's item", seconds: 60, code: 'step-failed', words: 'over 60000 ms' },
    args: () => [sleeping({}), { x: [1] }],
  },
  {
    ...{ what: "a Python step's set-up, lowered", seconds: 2, code: 'step-failed', words: 'over 2000 ms' },
    args: () => [sleeping({ setup: 'import time; time.sleep(900)', setupTimeoutMs: 2000 }), { x: [1] }],
  },
  {
    ...{
      what: 'a step that blocks after an abort',
      seconds: 30,
      code: 'worker-failed',
      words: 'blocked the worker for 30 s',
    },
    args: () => [
      piped({ use: 'block', in: { x: 'x' } }, { inputs: { x: 'number' }, modules: ['./steps.mjs'] }),
      { x: 1 },
      { files: { 'steps.mjs': BLOCKS }, abortMs: 3000 },
    ],
  },
];
