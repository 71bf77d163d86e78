import { fork } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from '@playwright/test';
import { USER_ENV } from '../../support/commands';
import { PYTHON } from '../../support/paths';
import { SOFTWARE_VULKAN } from '../../support/vulkan';
import { skipUnlessWanted, titleOf, tryCell } from './matrix';
import { PATIENTLY, setStage } from './stage';

const WASM = { backend: 'wasm', threads: 2 };
const CPU = { backend: 'cpu', threads: 1 };
// Nothing but the library holds the thread, so nothing else could end it in the middle of a native call.
const NATIVE = { options: CPU, decodes: true, manners: ['exit', 'crash'] };
const GPU = { fault: 'device', pair: 'tfjs', hasGpu: true, options: { backend: 'webgpu' }, seeds: 1 };
const OFFLOADED = { config: { runOn: 'server' }, options: CPU };
const FALLBACK = { ...OFFLOADED, options: { ...CPU, server: { fallback: 'local' } }, note: 'with a fallback' };
// The server is gone for good, so the run has a model to fetch over the failing network.
const FALLING_BACK = { ...FALLBACK, losesServer: true, note: 'as it falls back' };

const CELLS = [
  { fault: 'worker', activity: 'load', options: WASM, seeds: 3 },
  { fault: 'worker', activity: 'run', ...NATIVE, isQuick: true },
  { fault: 'worker', activity: 'stream', options: { ...WASM, early: true } },
  {
    fault: 'worker',
    activity: 'run',
    ...NATIVE,
    manners: ['crash'],
    config: { python: PYTHON },
    needs: ['python'],
    note: 'with Python',
  },
  { activity: 'load', ...GPU },
  { ...GPU, fault: 'worker', activity: 'run', manners: ['crash'], note: 'on the GPU' },
  { activity: 'run', ...GPU },
  { activity: 'stream', ...GPU },
  { fault: 'network', activity: 'load', options: { ...CPU, early: true }, seeds: 4 },
  { fault: 'network', activity: 'run', ...FALLING_BACK },
  { fault: 'network', activity: 'stream', ...OFFLOADED, everyFrame: true },
  { fault: 'server', activity: 'load', ...OFFLOADED, seeds: 1 },
  { fault: 'server', activity: 'run', ...OFFLOADED, seeds: 1 },
  { fault: 'server', activity: 'stream', ...FALLBACK, codes: [], seeds: 1 },
];

/** The trials run in a process of their own, since a fault in native code would end it. */
function startProcess(stage) {
  const env = {
    ...USER_ENV,
    INFERLOOM_CACHE: stage.cache,
    VK_ICD_FILENAMES: SOFTWARE_VULKAN,
    XDG_RUNTIME_DIR: stage.cache,
  };
  const child = fork(new URL('./node-world.js', import.meta.url), { env, execArgv: [], silent: true });
  let stderr = '';
  child.stderr.on('data', (text) => {
    stderr += text;
  });
  child.on('message', async ({ id, request, ...result }) => {
    if (request) child.send({ id, answer: await stage.ask(...request) }, () => {});
    else child.emit('result', result);
  });
  const exited = once(child, 'exit').then(([code, signal]) => code ?? signal);
  return {
    child,
    exited,
    async run(plan) {
      child.send({ plan });
      const death = exited.then((status) => [{ failure: `The process ended with ${status}.` }]);
      const [{ outcome, failure }] = await Promise.race([once(child, 'result'), death]);
      if (failure || stderr) throw new Error(`${failure ?? 'It wrote to stderr.'}\n${stderr}`);
      await expect.poll(() => stage.network.connections, { ...PATIENTLY, message: 'open sockets' }).toBe(0);
      return outcome;
    },
  };
}

for (const [index, cell] of CELLS.entries()) {
  test(titleOf(cell), async () => {
    skipUnlessWanted(cell);
    test.skip(cell.hasGpu && !SOFTWARE_VULKAN, "needs Chromium's software Vulkan driver, and libvulkan1");
    const stage = await setStage(cell);
    const { child, exited, run } = startProcess(stage);
    try {
      await tryCell(cell, index, stage, run);
      child.disconnect();
      expect(await exited).toBe(0);
    } finally {
      child.kill('SIGKILL');
      await stage.close();
    }
  });
}
