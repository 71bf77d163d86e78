// Runs in a pipeline's worker, on either platform. Each thing that the worker does there burns the trial's fuse by one.
import { boardOn, DEATHS, FAULTS } from './board.js';

/** A download's patience, and the `timeoutMs` of the trials' server. */
export const NETWORK_TIMEOUT_MS = 60_000;

/** Calls `note` after each call of a method. */
export function spy(owner, method, note) {
  const original = owner[method];
  owner[method] = function (...given) {
    const result = original.apply(this, given);
    note(result, given);
    return result;
  };
}

/** `deaths` has the platform's ways to end this worker, and `every` runs a function often. */
export function sabotage(memory, { deaths, every, openFrames = () => 0 }) {
  const board = boardOn(memory);
  const burn = (fault, strike) => {
    if (FAULTS[board.get('fault')] === fault && board.add('fuse', -1) === 1) strike();
  };

  // No test waits a minute for a stalled connection: the trial moves these timers on.
  const timeouts = new Map();
  spy(globalThis, 'setTimeout', (timer, [fire, ms]) => ms === NETWORK_TIMEOUT_MS && timeouts.set(timer, fire));
  spy(globalThis, 'clearTimeout', (_, [timer]) => timeouts.delete(timer));
  const heard = { timeSkips: board.get('timeSkips'), rollCalls: 0 };
  function isNews(slot) {
    const before = heard[slot];
    heard[slot] = board.get(slot);
    return heard[slot] !== before;
  }
  every(() => {
    for (const [timer, fire] of isNews('timeSkips') ? [...timeouts] : []) {
      clearTimeout(timer);
      fire();
    }
    if (!isNews('rollCalls')) return;
    board.add('openFrames', openFrames());
    board.add('answers', 1);
  });

  const devices = [];
  const onGpu = () => devices.length > 0 && burn('device', () => devices.map((device) => device.destroy()));
  return {
    board,
    beat() {
      burn('worker', deaths[DEATHS[board.get('manner')]]);
      onGpu();
    },
    watchGpu({ GPUAdapter, GPUBuffer, GPUDevice, GPUQueue }) {
      spy(GPUAdapter.prototype, 'requestDevice', (device) => device.then((made) => devices.push(made)));
      const calls = [
        [GPUDevice, 'createBuffer', 'createCommandEncoder', 'createShaderModule', 'createBindGroup'],
        [GPUQueue, 'submit', 'writeBuffer'],
        [GPUBuffer, 'mapAsync', 'unmap'],
      ];
      for (const [{ prototype }, ...methods] of calls) for (const method of methods) spy(prototype, method, onGpu);
    },
  };
}

export const statusStep = ({ defineStep }) =>
  defineStep({
    name: 'chaos.status',
    inputs: {},
    outputs: { isLoading: 'boolean' },
    run: (_, { stream }) => ({ isLoading: stream?.isLoading ?? false }),
  });
